from .agreement import adjusted_rand as adjusted_rand
from .agreement import cohen_kappa as cohen_kappa
from .agreement import kappa as kappa
from .agreement import matched_table as matched_table
from .recovery import best_jaccard as best_jaccard
from .separation import dbi as dbi
from .separation import silhouette as silhouette
