"""Our own code as a program that systemd starts on a node, with no controller."""

from __future__ import annotations

import ast
import inspect
import io
import os
import sys
import zipfile
from types import ModuleType
from typing import Any, Mapping, Sequence

from ansible_collections.sprayguard.core.plugins.module_utils._host.files import differs, write_file
from ansible_collections.sprayguard.core.plugins.module_utils._host.programs import call, run

_OURS = __name__.partition("._host")[0]


def application(entry: ModuleType) -> bytes:
    """A zip that runs `entry.main()`, with all of ours that it imports. Its bytes depend on the sources alone."""
    sources = {"__main__.py": f"from {entry.__name__} import main\n\nraise SystemExit(main())\n"}
    waiting = [entry.__name__]
    while waiting:
        name = waiting.pop()
        module, path = sys.modules.get(name), name.replace(".", "/") + ".py"
        if not module or hasattr(module, "__path__") or path in sources:
            continue
        sources[path], parts = inspect.getsource(module), name.split(".")
        sources.update({"/".join([*parts[:depth], "__init__.py"]): "" for depth in range(1, len(parts))})
        for node in ast.parse(sources[path]).body:
            if isinstance(node, ast.ImportFrom) and node.module and node.module.startswith(_OURS):
                waiting += [node.module, *(f"{node.module}.{item.name}" for item in node.names)]
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for path, source in sorted(sources.items()):
            archive.writestr(zipfile.ZipInfo(path), source)
    return buffer.getvalue()


def install(module: Any, files: Mapping[str, tuple[bytes, int]], timers: Sequence[str]) -> bool:
    """`files` has content and mode by path, and `module` is the AnsibleModule. Returns whether anything was amiss."""
    stale = [path for path, (content, mode) in files.items() if differs(path, content, mode)]
    is_off = any(
        call(["systemctl", query, name], 60).status for name in timers for query in ("is-active", "is-enabled")
    )
    if not module.check_mode:
        for path in stale:
            write_file(path, *files[path])
            module.set_context_if_different(path, module.selinux_default_context(path), False)
        if is_off or any(os.path.splitext(path)[1] in (".service", ".timer") for path in stale):
            run("systemctl", "daemon-reload")
            run("systemctl", "enable", "--now", *timers)
    return bool(stale) or is_off
