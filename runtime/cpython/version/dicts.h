// Reading and watching dicts in each version.
#pragma once

#include "runtime/cpython/version/headers.h"

namespace hasten::runtime {

/// A new reference to the value. Null if there is none, and on an error.
inline PyObject* dictItem(PyObject* dict, PyObject* key) {
#if HASTEN_FREE_THREADED
  PyObject* value = nullptr;
  PyDict_GetItemRef(dict, key, &value);
  return value;
#else
  return Py_XNewRef(PyDict_GetItemWithError(dict, key));
#endif
}

/// Whether a module's dict holds this in place of what a `lazy import` is yet to load.
inline bool isLazyImport([[maybe_unused]] PyObject* value) {
#if HASTEN_PYTHON_315
  return PyLazyImport_CheckExact(value);
#else
  return false;
#endif
}

/// Loads it, and binds `name` in `dict` to the result.
inline PyObject* loadLazyImport(PyObject* value, [[maybe_unused]] PyObject* name,
                                [[maybe_unused]] PyObject* dict) {
#if HASTEN_PYTHON_315
  return _PyLazyImport_Reify(PyThreadState_Get(), value, name, dict);
#else
  return Py_NewRef(value);
#endif
}

/// Tells cheaply that none of a few dicts has changed. An artifact has one.
class DictWatch {
public:
  /// The version when changes cannot be seen.
  static constexpr uint64_t kUnknown = 0;

#if HASTEN_PYTHON_312
  void add(PyObject* dict) {
    if (watcher_ == kNoWatcher && !blind_) watcher_ = PyDict_AddWatcher(notice);
    // An interpreter has only a few watchers to give out.
    if (watcher_ == kNoWatcher || PyDict_Watch(watcher_, dict) < 0) {
      PyErr_Clear();
      blind_ = true;
    }
  }
  /// It goes up just before each change, while that dict is locked.
  uint64_t version() const { return blind_ ? kUnknown : observe(version_); }

private:
  static int notice(PyDict_WatchEvent, PyObject*, PyObject*, PyObject*) {
    __atomic_add_fetch(&version_, 1, __ATOMIC_SEQ_CST);
    return 0;
  }
  static constexpr int kNoWatcher = -1;
  static inline uint64_t version_ = 1;
  int watcher_ = kNoWatcher;
#else
  void add(PyObject* dict) {
    for (int i = 0; i < count_; ++i)
      if (dicts_[i] == dict) return;
    if (count_ == kCapacity)
      blind_ = true;
    else
      dicts_[count_++] = dict;
  }
  /// The dicts' own versions only go up, so any change shows in their sum.
  uint64_t version() const {
    uint64_t sum = 1;
    for (int i = 0; i < count_; ++i) sum += reinterpret_cast<PyDictObject*>(dicts_[i])->ma_version_tag;
    return blind_ ? kUnknown : sum;
  }

private:
  static constexpr int kCapacity = 32;
  PyObject* dicts_[kCapacity] = {};
  int count_ = 0;
#endif
  bool blind_ = false;
};

} // namespace hasten::runtime
