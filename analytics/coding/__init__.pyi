from .attempts import Attempts as Attempts
from .attempts import Grid as Grid
from .attempts import Variable as Variable
from .coder import code as code
from .summary import inspect as inspect
