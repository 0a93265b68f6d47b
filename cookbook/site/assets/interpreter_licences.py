"""The notices of what is compiled into Pyodide, the Brotli decoder and Material, which list none.

The copyright lines are listed here, and the texts of the licences come from the SPDX list.
"""

import re
from collections.abc import Iterator

from cookbook.site.assets import bytecode

SPDX = "spdx==2.5.1"
# Each part's licence, and its copyright line where the licence's own text does not give it.
PARTS = {
    "Pyodide": ("MPL-2.0", "Its source is at https://github.com/pyodide/pyodide"),
    "CPython": (
        "Python-2.0",
        "Copyright (c) 2001 Python Software Foundation; All Rights Reserved.\n"
        "Pyodide patches it to run in a browser. Its standard library is served here as bytecode, "
        "without docstrings.",
    ),
    "zstd": ("BSD-3-Clause", "Copyright (c) Meta Platforms, Inc. and affiliates."),
    "CPython's zstd module": ("BSD-3-Clause", "Copyright (c) 2020-present, Ma Lin."),
    "libffi": ("MIT", "Copyright (c) 1996-2024 Anthony Green, Red Hat, Inc and others."),
    "expat": (
        "MIT",
        "Copyright (c) 1998-2000 Thai Open Source Software Center Ltd and Clark Cooper.\n"
        "Copyright (c) 2001-2025 Expat maintainers.",
    ),
    "mpdecimal": ("BSD-2-Clause", "Copyright (c) 2008-2020 Stefan Krah."),
    "Mersenne Twister": (
        "BSD-3-Clause",
        "Copyright (C) 1997-2002, Makoto Matsumoto and Takuji Nishimura.",
    ),
    "HACL*": ("MIT", "Copyright (c) 2016-2022 INRIA, CMU and Microsoft Corporation."),
    "zlib": ("Zlib", "Copyright (C) 1995-2024 Jean-loup Gailly and Mark Adler."),
    "bzip2": ("bzip2-1.0.6", ""),
    "Emscripten": ("MIT", "Copyright (c) 2010-2014 Emscripten authors."),
    "musl": ("MIT", "Copyright (c) 2005-2020 Rich Felker, et al."),
    "brotli-decompressor": ("BSD-3-Clause", "Copyright (c) 2016 Dropbox, Inc."),
    "Material for MkDocs": ("MIT", "Copyright (c) 2016-2025 Martin Donath."),
    "Material Design Icons": ("Apache-2.0", "By the Pictogrammers icon group."),
    "RxJS": (
        "Apache-2.0",
        "Copyright (c) Google, Inc., Netflix, Inc., Microsoft Corp. and others.",
    ),
    "lunr": ("MIT", "Copyright (C) 2020 Oliver Nightingale."),
    "clipboard.js": ("MIT", "Copyright (c) Zeno Rocha."),
    "escape-html": (
        "MIT",
        "Copyright (c) 2012-2013 TJ Holowaychuk, 2015 Andreas Lubbe, 2015 Tiancheng Gu.",
    ),
    "focus-visible": ("W3C", "By the contributors to https://github.com/WICG/focus-visible"),
}


def notices() -> Iterator[tuple[str, str]]:
    texts = bytecode.read_zip(bytecode.wheel(SPDX))
    for part, (licence, holder) in PARTS.items():
        text = texts[f"spdx/data/{licence}.txt"].decode()
        text = re.sub(r"<<var;.*?original=(.*?);match=.*?>>", r"\1", text)  # its usual wording
        text = re.sub(r"(?m)^Copyright \(c\) +<year>.*\n+", "", text)
        yield part, f"{holder}\n\n{text}"
    yield "SQLite and liblzma", "These ask for no notice."
