"""The dashboard's private folder: each study's files, drafts and history."""

from analytics.workspace.folder import Workspace
from analytics.workspace.version import LOG, Version

__all__ = ["LOG", "Version", "Workspace"]
