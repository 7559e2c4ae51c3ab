"""Reads and runs a notebook for export."""

import asyncio
import json
import os
import re
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import nbformat
import zmq
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError
from traitlets.config import Config

from polyteach.core.errors import PolyteachError
from polyteach.reports.export.fork_server import ForkProvisioner, ForkServer

ENVIRONMENT = {
    "MPLBACKEND": "module://matplotlib_inline.backend_inline",
    "OPENBLAS_THREAD_TIMEOUT": "16",  # Or idle threads spin while other kernels wait.
}
SETS_UP = re.compile(r"\benviron\b|%env\b|\b(pip|conda) install\b")
# Run silently before the first cell. In a kernel without polyteach, only the first line works.
PREPARATION = """\
get_ipython().config.InlineBackend.figure_formats = {"retina"}
__import__("polyteach.plots.notebook_output", fromlist="_").describe_outputs(as_html=False)
"""
TRACING = '__import__("polyteach.reports.export.tracing", fromlist="_").trace({!r})'


def read_notebook(path: Path) -> nbformat.NotebookNode:
    try:
        notebook = nbformat.reads(path.read_text("utf-8-sig"), as_version=4)
    except (ValueError, AttributeError, TypeError, nbformat.ValidationError) as error:
        raise PolyteachError(f"{path} is not a Jupyter notebook, or is damaged.") from error
    return notebook


def code_of(notebook: nbformat.NotebookNode) -> str:
    return "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "code").strip()


def kernel_name(notebook: nbformat.NotebookNode) -> str:
    """The notebook's own kernel, if this machine has it."""
    # Or an older ipykernel's debugger prints warnings, both in this search and in the kernel.
    os.environ.setdefault("PYDEVD_DISABLE_FILE_VALIDATION", "1")
    name = notebook.metadata.get("kernelspec", {}).get("name")
    return name if name in KernelSpecManager().find_kernel_specs() else "python3"


def run_notebook(
    notebook: nbformat.NotebookNode,
    folder: Path,
    name: str,
    timeout: int | None = None,
    *,
    stop: threading.Event | None = None,
    server: ForkServer | None = None,
) -> dict[str, list[str]] | None:
    """Run the notebook in a new kernel in `folder`, and put the outputs into it.

    `timeout` is in seconds for each cell. A cell tagged `raises-exception` may fail. Setting
    `stop` ends the run. Returns what the kernel read, if all of that could be traced.
    """
    if not code_of(notebook):
        return None
    stop = stop or threading.Event()
    started: list[int] = []
    with tempfile.TemporaryDirectory() as sockets, ThreadPoolExecutor(1) as thread:
        client = NotebookClient(
            notebook,
            config=Config(KernelManager=_private_connection(sockets)),
            kernel_name=kernel_name(notebook),
            timeout=timeout,
            record_timing=False,
            shutdown_kernel="graceful",
            on_cell_execute=lambda cell, cell_index: started.append(cell_index),
        )
        # These take effect only before a library is imported.
        fresh = (folder / "matplotlibrc").exists() or SETS_UP.search(code_of(notebook))
        if server and not fresh:
            manager = client.create_kernel_manager()
            manager.provisioner = ForkProvisioner(kernel_spec=manager.kernel_spec, parent=manager)
            manager.provisioner.server = server
        record = Path(sockets, "inputs.json")
        try:
            # A thread of its own, since the caller may have an event loop running.
            thread.submit(_execute, client, folder, record, stop, started).result()
        except KeyboardInterrupt:
            stop.set()
            raise
        except (CellExecutionError, CellTimeoutError, RuntimeError) as error:
            if not started:
                raise PolyteachError(f"{name}: its kernel did not start. {error}") from None
            source = (cell := notebook.cells[started[-1]]).source.strip().splitlines()
            excerpt = "".join(f"\n    {line}" for line in source[:6] + ["…"] * (len(source) > 6))
            raise PolyteachError(
                f"{name}: cell {started[-1] + 1} {_cause(error, cell, timeout)}{excerpt}"
            ) from None
        return json.loads(record.read_text()) if record.exists() else None


def _private_connection(folder: str) -> dict[str, str]:
    """Socket files, unlike ports, are private and cannot clash. Windows gets encrypted ports."""
    if os.name == "posix":
        return {"transport": "ipc", "ip": f"{folder}/k"}
    can_encrypt = zmq.has("curve") and hasattr(AsyncKernelManager, "transport_encryption")
    return {"transport_encryption": "auto"} if can_encrypt else {}


def _execute(
    client: Any, folder: Path, record: Path, stop: threading.Event, started: list[int]
) -> None:
    async def prepare(notebook: nbformat.NotebookNode) -> None:
        if client.km.kernel_spec.language == "python":
            code = PREPARATION + TRACING.format(str(record))
            await client.kc.execute(code, silent=True, stop_on_error=False, reply=True)

    async def catch_up(**_: object) -> None:
        """A kernel that is shut down while reading messages for Output widgets logs an error."""
        if client.comm_objects:
            await client.kc.kernel_info(reply=True)
            await asyncio.sleep(0.02)  # It replies just before it is idle.

    async def run() -> None:
        client.on_notebook_start, client.on_cell_executed = prepare, catch_up
        cells = asyncio.create_task(
            client.async_execute(cwd=str(folder), env=os.environ | ENVIRONMENT)
        )
        while not (await asyncio.wait([cells], timeout=0.1))[0]:
            # In answering an Output widget, nbclient may miss the signal that a cell has ended.
            if started and client.kc and (socket := client.kc.shell_channel.socket):
                socket.get(zmq.EVENTS)
            if stop.is_set() and started and client.km and client.km.has_kernel:
                await client.km.provisioner.kill()
        await cells

    # Windows' default loop cannot watch the kernel's sockets.
    with asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as runner:
        runner.run(run())


def _cause(error: Exception, cell: nbformat.NotebookNode, timeout: int | None) -> str:
    if isinstance(error, CellExecutionError):
        # An error in displaying a result is named only among the outputs.
        shown = next((o for o in reversed(cell.outputs) if o.output_type == "error"), error)
        return f"failed with {shown.ename}: {shown.evalue}"
    if isinstance(error, CellTimeoutError):
        return f"was still running after {timeout} s. Allow it longer with --timeout."
    return "stopped the kernel." if isinstance(error, DeadKernelError) else f"failed: {error}"
