#include "runtime/parallel/totals.h"

#include <cstdlib>
#include <cstring>
#include <utility>

namespace hasten::team {
namespace {

/// 32 MB of terms.
constexpr int kMostParcels = 8192;

template <class Number>
double fold(double start, bool multiplies, const Terms& terms) {
  auto total = static_cast<Number>(start);
  for (const double term : std::span(terms.values, terms.count))
    total = multiplies ? total * static_cast<Number>(term) : total + static_cast<Number>(term);
  return total;
}

} // namespace

Totals::Totals(std::span<Total> totals, int seatCount) : totals_(totals), seatCount_(seatCount) {
  std::fill_n(queues_, seatCount, Queue{});
}

Totals::~Totals() {
  for (Queue& queue : std::span(queues_, seatCount_))
    while (queue.oldest) free(std::exchange(queue.oldest, queue.oldest->next));
}

void Totals::apply(int slot, const Terms& terms, int64_t end) {
  if (end != 0) turn_ = end;
  if (terms.count == 0) return;
  Total& total = totals_[slot];
  total.value = (terms.isSingle ? fold<float> : fold<double>)(total.value, total.multiplies, terms);
  total.hasTerms = true;
}

void Totals::applyWaiting() {
  for (int64_t before = -1; waiting_ > 0 && std::exchange(before, turn_) != turn_;)
    for (Queue& queue : std::span(queues_, seatCount_))
      for (; queue.oldest && queue.oldest->first == turn_; --waiting_) {
        apply(queue.oldest->slot, queue.oldest->terms, queue.oldest->end);
        free(std::exchange(queue.oldest, queue.oldest->next));
      }
}

bool Totals::submit(int seat, int64_t first, int slot, Terms& terms, int64_t end) {
  lock_.lock();
  const bool hasTurn = first == turn_;
  const size_t size = sizeof(Parcel) - (Terms::kCapacity - terms.count) * sizeof(double);
  auto* parcel = hasTurn || waiting_ >= kMostParcels ? nullptr : static_cast<Parcel*>(malloc(sizeof(Parcel)));
  if (hasTurn) {
    apply(slot, terms, end);
    if (end != 0) applyWaiting();
  } else if (parcel) {
    parcel->next = nullptr, parcel->first = first, parcel->end = end, parcel->slot = slot;
    memcpy(&parcel->terms, &terms, size - offsetof(Parcel, terms));
    Queue& queue = queues_[seat];
    queue.newest = (queue.oldest ? queue.newest->next : queue.oldest) = parcel;
    ++waiting_;
  }
  lock_.unlock();
  if (hasTurn || parcel) terms.count = 0;
  return hasTurn || parcel;
}

} // namespace hasten::team
