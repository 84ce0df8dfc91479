"""What `hasten` offers beside the directives, for type checkers. At run time `HOMES` says the same."""

from .markers import *  # noqa: F403
from .modules import aio as aio
from .modules import atomic as atomic
from .modules import concurrent as concurrent
from .modules import cpu as cpu
from .modules import cuda as cuda
from .modules import ffi as ffi
from .modules import hip as hip
from .modules import simd as simd
from .modules import tile as tile
from .modules import xla as xla
from .modules.autodiff import grad as grad
from .modules.autodiff import value_and_grad as value_and_grad
from .portable.hash_tables import HashMap as HashMap
from .portable.hash_tables import HashSet as HashSet
from .portable.heaps import Heap as Heap
from .portable.heaps import MaxHeap as MaxHeap
from .portable.linked_lists import LinkedList as LinkedList
from .portable.scanning import read_ints as read_ints
from .portable.scanning import read_token as read_token
from .portable.sequences import Deque as Deque
from .portable.sequences import Vec as Vec
from .portable.trees import TreeMap as TreeMap
from .portable.trees import TreeSet as TreeSet
from .typed_functions import assume as assume
from .typed_functions import buffer as buffer
from .typed_functions import check as check
from .typed_functions import input as input
from .typed_functions import scan as scan
from .ufuncs import guvectorize as guvectorize
from .ufuncs import vectorize as vectorize
