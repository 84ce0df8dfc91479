# A kernel that stands alone: it imports nothing, and starts at `run`.
#
#     hasten kernel run examples/kernels/serial_port.py --target cortexa9 --vcd serial.vcd


class SerialPort:
    """Sends bytes on a digital line: a start bit, eight bits of data and a stop bit."""

    target: int32
    bit_mu: int64

    def __init__(self, channel: int32, baud: float):
        self.target = channel << 8
        self.bit_mu = round64(1e9 / baud)

    def send_bit(self, bit: int32):
        rtio_output(self.target, bit)
        delay_mu(self.bit_mu)

    def send(self, byte: int32):
        frame = (byte << 1) | 0x200
        for place in range(10):
            self.send_bit((frame >> place) & 1)


def checksum(message: list[int32]) -> int32:
    """CRC-8, with the polynomial of SMBus."""
    crc = 0
    for byte in message:
        crc ^= byte
        for _ in range(8):
            crc = ((crc << 1) ^ (7 if crc & 0x80 != 0 else 0)) & 0xFF
    return crc


def run() -> int32:
    message = [0x31 + digit for digit in range(9)]
    port = SerialPort(0, 115200.0)
    rtio_init()
    start = rtio_get_counter() + int64(125000)
    at_mu(start)
    port.send_bit(1)
    for byte in message:
        port.send(byte)
    port.send(checksum(message))
    output_int32(checksum(message))
    output_int64(now_mu() - start)
    return 0
