"""The `.playlens` file: a versioned zip of JSON and Parquet."""

import io
import json
import zipfile
import zlib
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from analytics import __version__, registry
from analytics.errors import InputError
from analytics.paths import write_atomically
from analytics.study import format_1
from analytics.study.codec import Decoder, Encoder
from analytics.study.model import Study
from analytics.study.results import Result

FORMAT = 2
MOST_BYTES = 2 << 30
MOST_CELLS = 2_000_000_000
_DAMAGE = (zipfile.BadZipFile, zlib.error, pa.ArrowException, OSError, EOFError, RuntimeError)
_MISMATCH = (ValueError, TypeError, LookupError, AttributeError, OverflowError)


def study_bytes(study: Study) -> bytes:
    """The file's content. Equal studies give equal bytes."""
    encoder = Encoder()
    documents = {
        "manifest": {"format": FORMAT, "playlens": __version__},
        "study": encoder.encode(replace(study, results=())),
        "evidence": encoder.encode(study.results),
    }
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, document in documents.items():
            text = json.dumps(document, allow_nan=False, separators=(",", ":"))
            archive.writestr(zipfile.ZipInfo(f"{name}.json"), text, zipfile.ZIP_DEFLATED, 3)
        for name, table in encoder.tables().items():
            with archive.open(zipfile.ZipInfo(f"{name}.parquet"), "w") as member:
                pq.write_table(table, member, compression="zstd")
    return buffer.getvalue()


def save_study(study: Study, path: str | Path) -> None:
    write_atomically(Path(path), study_bytes(study))


def open_study(source: str | Path | BinaryIO) -> Study:
    """Read a `.playlens` file. Nothing is refitted.

    Parameters
    ----------
    source : the file's path, or the file opened for reading bytes.

    Examples
    --------
    >>> import analytics as pl
    >>> from analytics.samples import SAMPLES
    >>> study = pl.open_study(SAMPLES["beanstalk"].analyzed)  # simulated
    >>> len(study.levels)
    93
    """
    name = Path(source).name if isinstance(source, str | Path) else getattr(source, "name", "It")
    if isinstance(source, str | Path) and not Path(source).is_file():
        raise InputError(f"There is no file {source}. Check the name and the folder.")
    try:
        with zipfile.ZipFile(source) as archive:
            return _read(archive, name)
    except RefusedError:
        raise
    except (*_DAMAGE, *_MISMATCH) as error:
        raise InputError(
            f"{name} is damaged, or is not a Playlens study. Use another copy of the file, "
            "or analyze the log again."
        ) from error


class RefusedError(InputError):
    """A whole file that this version will not open."""


def _read(archive: zipfile.ZipFile, name: str) -> Study:
    too_large = RefusedError(f"{name} unpacks to more than a study can hold. Use a smaller study.")
    if sum(member.file_size for member in archive.infolist()) > MOST_BYTES:
        raise too_large
    manifest = json.loads(archive.read("manifest.json"))
    newer = RefusedError(f"{name} was saved by a newer Playlens. Upgrade Playlens to open it.")
    if manifest["format"] > FORMAT:
        raise newer
    evidence, upgraded = json.loads(archive.read("evidence.json")), manifest["format"] == 1
    if upgraded:
        evidence = [{"kind": kind, "name": "", "value": value} for kind, value in evidence.items()]
    if any(result["kind"] not in registry.KINDS for result in evidence):
        raise newer

    def table(member: str) -> pa.Table:
        file = pq.ParquetFile(pa.BufferReader(archive.read(f"{member}.parquet")))
        if file.metadata.num_rows * file.metadata.num_columns > MOST_CELLS:
            raise too_large
        return file.read()

    decoder = Decoder(table)
    document = json.loads(archive.read("study.json"))
    study = format_1.upgraded(document, decoder) if upgraded else decoder.decode(Study, document)
    _check(study)
    results = []
    for result in evidence:
        value = decoder.decode(registry.analysis(result["kind"]).result, result["value"])
        results.append(decoder.decode(Result, result | {"value": value}))
    study = replace(study, results=tuple(results))
    return format_1.with_origins(study) if upgraded else study


def _check(study: Study) -> None:
    """The parts of a study must describe the same attempts."""
    attempts = study.attempts
    whole = attempts.values.shape == (len(attempts.table), len(attempts.variables))
    whole &= attempts.trials.shape == attempts.values.shape
    starts = attempts.events.starts
    whole &= len(starts) == len(attempts.table) + 1 and bool((np.diff(starts) > 0).all())
    whole &= (starts[0], starts[-1]) == (0, attempts.events.marks.shape[0])
    for level, found in study.clustered.items():
        whole &= len(found.members) == len(found.misfit) == len(attempts.rows[level])
        whole &= bool(found.members.max(initial=0) < len(found.clusters))
        whole &= len(found.solution.labels) == len(study.fits[level].patterns)
    if members := study.strategies.members:
        whole &= members.chances.shape == (len(attempts.table), study.strategies.k)
    if not whole:
        raise ValueError("the clusters do not match the attempts")
