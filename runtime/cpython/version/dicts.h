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

/// Tells cheaply that none of a few dicts has changed.
class DictWatch {
public:
  /// The version when changes cannot be seen.
  static constexpr uint64_t kUnknown = 0;

#if HASTEN_PYTHON_312
  /// A change under a name that was never added may go unnoticed.
  void add(PyObject* dict, PyObject* name) {
    if (!blind_ && watcher_->id == kNoWatcher) findWatcher();
    if (blind_ || watcher_->id == kNoWatcher || PySet_Add(watcher_->names, name) < 0 ||
        PyDict_Watch(watcher_->id, dict) < 0) {
      PyErr_Clear();
      blind_ = true;
    }
  }
  /// It goes up just before each change, while that dict is locked.
  uint64_t version() const { return blind_ ? kUnknown : observe(watcher_->version); }
  void advance() { __atomic_add_fetch(&watcher_->version, 1, __ATOMIC_SEQ_CST); }
  /// Adds the dict, and gives a word that changes when the name is rebound there. That can be read without
  /// the GIL. It is null if changes cannot be seen.
  const uint64_t* follow(PyObject* dict, PyObject* name) {
    add(dict, name);
    return blind_ ? nullptr : &watcher_->version;
  }

private:
  static constexpr int kNoWatcher = -1;
  /// An interpreter has only a few watchers to give out, so all artifacts use that of the first.
  struct Watcher {
    uint64_t version;
    int id;
    PyObject* names;
  };

  void findWatcher() {
    // The number is the version of Watcher's layout.
    constexpr char kKey[] = "hasten.watcher.1";
    PyObject* registry = PyInterpreterState_GetDict(PyInterpreterState_Get());
    if (PyObject* capsule = registry ? PyDict_GetItemString(registry, kKey) : nullptr) {
      auto* shared = static_cast<Watcher*>(PyCapsule_GetPointer(capsule, nullptr));
      // No version may come round again.
      __atomic_add_fetch(&shared->version, own_.version, __ATOMIC_SEQ_CST);
      watcher_ = shared;
      return;
    }
    if (!(own_.names = PySet_New(nullptr)) || (own_.id = PyDict_AddWatcher(notice)) == kNoWatcher) return;
    PyObject* capsule = registry ? PyCapsule_New(&own_, nullptr, nullptr) : nullptr;
    if (!capsule || PyDict_SetItemString(registry, kKey, capsule) < 0) PyErr_Clear();
    Py_XDECREF(capsule);
  }

  static int notice(PyDict_WatchEvent, PyObject*, PyObject* key, PyObject*) {
    // Without the GIL, waiting for the set would unlock the dict.
    if (HASTEN_FREE_THREADED || !key || !PyUnicode_CheckExact(key) || PySet_Contains(own_.names, key))
      __atomic_add_fetch(&own_.version, 1, __ATOMIC_SEQ_CST);
    return 0;
  }

  static inline Watcher own_{1, kNoWatcher, nullptr};
  Watcher* watcher_ = &own_;
#else
  void add(PyObject* dict, PyObject*) {
    for (int i = 0; i < count_; ++i)
      if (dicts_[i] == dict) return;
    if (void* grown = PyMem_RawRealloc(static_cast<void*>(dicts_), (count_ + 1) * sizeof(PyObject*)))
      (dicts_ = static_cast<PyObject**>(grown))[count_++] = dict;
    else
      blind_ = true;
  }
  /// The dicts' own versions only go up, so any change shows in their sum.
  uint64_t version() const {
    uint64_t sum = advances_;
    for (int i = 0; i < count_; ++i) sum += reinterpret_cast<PyDictObject*>(dicts_[i])->ma_version_tag;
    return blind_ ? kUnknown : sum;
  }
  void advance() { ++advances_; }
  const uint64_t* follow(PyObject* dict, PyObject*) {
    return &reinterpret_cast<PyDictObject*>(dict)->ma_version_tag;
  }

private:
  PyObject** dicts_ = nullptr;
  int count_ = 0;
  uint64_t advances_ = 1;
#endif
  bool blind_ = false;
};

} // namespace hasten::runtime
