"""Counts the positions a few moves deep, then plays random games, and writes and reads them as PGN."""

import io
import random
import sys
import zlib

import chess
import chess.pgn


def perft(board, depth):
    if depth == 1:
        return board.legal_moves.count()
    count = 0
    for move in board.legal_moves:
        board.push(move)
        count += perft(board, depth - 1)
        board.pop()
    return count


def play(rng):
    board = chess.Board()
    while not board.is_game_over() and board.ply() < 160:
        board.push(rng.choice(list(board.legal_moves)))
    return board


def main(games):
    print(perft(chess.Board("r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 1"), 3))
    rng = random.Random(1)
    for _ in range(games):
        text = str(chess.pgn.Game.from_board(play(rng)))
        print(zlib.crc32(text.encode()), chess.pgn.read_game(io.StringIO(text)).end().board().fen())


main(int(sys.argv[1]))
