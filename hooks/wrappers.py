"""Generates a library's wrappers from the prototypes in its preprocessed vendor header.

Each hook folder has a generate.py that picks the functions and says what is special about them.
For a library NAME this writes NAME_functions.h and NAME_functions.c, with for each function F:

  forward_F(call, ...)   makes the real call, timed and counted
  on_F(call, ...)        declared if the folder defines it; the wrapper then calls it, not forward_F
  REAL_F                 the real function for our own calls, uncounted; NULL if it is missing
  NAME_F                 its index in NAME_library.functions
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path


@dataclass
class Function:
    symbol: str
    result: str
    parameters: list[str]
    # The name in reports, if it is not the symbol.
    name: str = ""
    # The function whose on_ handler serves this one, which may be a twin with the same signature.
    handler: str = ""
    # Names from enum function_flags, or the hook folder's own.
    flags: list[str] = field(default_factory=list)
    # Nodes of exports.map to export it under; none for a function reached only by look-up.
    versions: list[str] = field(default_factory=list)
    # C text: what forward_F does first, its status (0 is success) given `result`, and the wrapper's
    # body when the process has no real function.
    prologue: str = ""
    status: str = "(int)result"
    when_missing: str = ""
    # C text for forward_F to run after a success. Like the prologue, it is for what follows from
    # the signature; what one function means belongs in its handler.
    epilogue: str = ""
    # C text: an address in the module that made a nested call. See function_bind_nested.
    nested_from: str = "__builtin_return_address(0)"

    @property
    def arguments(self) -> list[str]:
        return [parameter_name(parameter) for parameter in self.parameters]


@dataclass
class Library:
    name: str
    header: str  # declares the vendor's types, the API's descriptor and any flags of its own
    api: str
    level: str
    prefix: str
    slots: int  # wrappers for each function, at most FUNCTION_SLOTS
    functions: list[Function]
    version: str = ""  # see struct library
    # Goes before F in forward_F and REAL_F, where several libraries have the same symbols.
    namespace: str = ""


def parameter_name(parameter: str) -> str:
    pointer = re.search(r"\(\s*\*\s*(\w+)\s*\)", parameter)
    return pointer[1] if pointer else re.findall(r"\w+", re.sub(r"\[.*", "", parameter))[-1]


def split_parameters(text: str) -> list[str]:
    parameters, depth = [""], 0
    for character in text:
        depth += (character == "(") - (character == ")")
        if character == "," and not depth:
            parameters.append("")
        else:
            parameters[-1] += character
    return [each.strip() for each in parameters if each.strip() not in ("", "void")]


def parse_prototypes(preprocessed: str, symbol_pattern: str) -> list[Function]:
    """The functions whose whole symbol matches the pattern, in the order of declaration."""
    text = re.sub(r"^\s*#.*$", "", preprocessed, flags=re.MULTILINE)
    text = re.sub(r"__attribute__\s*\(\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)\)", "", text)
    prototype = re.compile(
        rf"(?:extern )?(?P<result>[\w ]+?[ *]+)(?P<symbol>{symbol_pattern}) ?\((?P<parameters>.*)\)"
    )
    found: dict[str, Function] = {}
    for statement in re.split(r"[;{}]", text):
        match = prototype.fullmatch(" ".join(statement.split()))
        if match and not re.match(r"typedef|static|return", match["result"]):
            parameters = split_parameters(match["parameters"])
            found[match["symbol"]] = Function(match["symbol"], match["result"].strip(), parameters)
    return list(found.values())


def handlers_in(folder: Path) -> set[str]:
    """Each F for which a source file below the folder defines on_F, in full or by an ON macro."""
    definition = re.compile(
        r"^(?:\w[\w ]*[ *])?on_(\w+)\(\s*struct call \*|^ON(?:_\w+)?\(\s*(\w+)", re.MULTILINE
    )
    sources = (path.read_text() for path in folder.rglob("*.c"))
    return {full or short for source in sources for full, short in definition.findall(source)}


def listed(*parts: Iterable[str]) -> str:
    return ", ".join(item for part in parts for item in part)


def declarations(library: Library, function: Function) -> str:
    symbol, result = library.namespace + function.symbol, function.result
    index = f"{library.name}_{function.symbol}"
    parameters = listed(["struct call *call"], function.parameters)
    keep, give = ("", "") if result == "void" else (f"{result} result = ", "return result;")
    handler = f"{result} on_{function.handler}({parameters});" if function.handler else ""
    return f"""
typedef {result} type_of_{symbol}({listed(function.parameters) or "void"});
#define REAL_{symbol} ((type_of_{symbol} *)function_real(&{library.name}_library, {index}))
typedef {result} result_of_{symbol};
#define PARAMETERS_OF_{symbol} {parameters}
#define ARGUMENTS_OF_{symbol} {listed(["call"], function.arguments)}
{handler}
static inline {result} forward_{symbol}({parameters}) {{
  {function.prologue}
  call_start(call);
  {keep}((type_of_{symbol} *)call->real)({listed(function.arguments)});
  int call_status = {"0" if result == "void" else function.status};
  call_end(call, call_status);
  if (!call_status) {{ {function.epilogue} }}
  {give}
}}"""


def definitions(library: Library, function: Function) -> str:
    symbol, result = library.namespace + function.symbol, function.result
    index = f"{library.name}_{function.symbol}"
    parameters, arguments = listed(function.parameters) or "void", listed(function.arguments)
    keep, give = ("", "") if result == "void" else (f"{result} result = ", "return result;")
    target = f"on_{function.handler}" if function.handler else f"forward_{symbol}"
    # Our two values go last, so that the program's arguments stay in their registers.
    tracing = listed(function.parameters, ["void *real", "const void *caller"])
    traced = listed(function.arguments, ["real", "__builtin_return_address(0)"])
    text = f"""
INLINED {result} trace_inline_{symbol}({tracing}) {{
  struct call traced_call;
  if (!call_enter(&traced_call, {library.level}, &functions[{index}], real, caller))
    return ((type_of_{symbol} *)real)({arguments});
  {keep}{target}({listed(["&traced_call"], function.arguments)});
  call_leave(&traced_call);
  {give}
}}
static OUT_OF_LINE {result} trace_{symbol}({tracing}) {{
  return trace_inline_{symbol}({listed(function.arguments, ["real", "caller"])});
}}"""
    # A copy of it in each wrapper would be much code, so only the likeliest hot ones get one.
    exported_trace = f"trace_inline_{symbol}" if function.handler else f"trace_{symbol}"
    bound = "NULL" if "FUNCTION_PER_CALLER" in function.flags else f"functions[{index}].real[0]"
    text += f"""
static {result} wrap0_{symbol}({parameters}) {{
  void *real = {bound};
  if (UNLIKELY(call_is_nested({library.level})))
    real = function_bind_nested(&{library.name}_library, {index}, {function.nested_from});
  else if (UNLIKELY(!real))
    real = function_bind(&{library.name}_library, {index}, __builtin_return_address(0));
  if (UNLIKELY(!real)) {{ {function.when_missing} }}
  return {exported_trace}({traced});
}}"""
    for slot in range(1, library.slots):
        text += f"""
static {result} wrap{slot}_{symbol}({parameters}) {{
  void *real = functions[{index}].real[{slot}];
  if (call_is_nested({library.level})) return ((type_of_{symbol} *)real)({arguments});
  return trace_{symbol}({traced});
}}"""
    for number, version in enumerate(function.versions):
        alias = f"export_{number}_{library.name}_{function.symbol}"
        text += f"""
EXPORTED type_of_{symbol} {alias} __attribute__((alias("wrap0_{symbol}")));
EXPORT_AS({alias}, "{function.symbol}", "{version}");"""
    return text


def table_row(library: Library, function: Function) -> str:
    wrappers = [f"wrap{slot}_{library.namespace}{function.symbol}" for slot in range(library.slots)]
    row = listed(
        [f"{library.name}_{function.symbol}", f'"{function.symbol}"'],
        [f'"{function.name or function.symbol}"', " | ".join(function.flags) or "0"],
        wrappers,
    )
    return f"  fill_row({row});"


def write_if_changed(path: Path, lines: list[str]) -> None:
    text = "\n".join(lines) + "\n"
    if not path.exists() or path.read_text() != text:
        path.write_text(text)


def write_library(library: Library, directory: Path) -> None:
    name, functions = library.name, library.functions
    notice = "// Generated by hooks/wrappers.py."
    header = [
        notice,
        "#pragma once",
        f'#include "{library.header}"',
        '#include "preload/record/call.h"',
        f"extern struct library {name}_library;",
        f"enum {{ {listed(f'{name}_{function.symbol}' for function in functions)} }};",
        *(declarations(library, function) for function in functions),
    ]
    slots = range(library.slots)
    version = f'"{library.version}"' if library.version else "NULL"
    source = [
        notice,
        f'#include "{name}_functions.h"',
        f'_Static_assert({library.slots} <= FUNCTION_SLOTS, "too many slots");',
        f"static struct function functions[{len(functions)}];",
        *(definitions(library, function) for function in functions),
        "static OUT_OF_LINE void fill_row(size_t index, const char *symbol, const char *name,",
        f"    uint16_t flags, {listed(f'void *wrap{slot}' for slot in slots)}) {{",
        "  struct function *function = &functions[index];",
        "  function->symbol = symbol;",
        "  function->name = name;",
        "  function->flags = flags;",
        f"  function->library = &{name}_library;",
        *(f"  function->wrapper[{slot}] = wrap{slot};" for slot in slots),
        "}",
        "static void fill_table(void) {",
        *(table_row(library, function) for function in functions),
        "}",
        f"struct library {name}_library = {{",
        f'  .api = &{library.api}, .prefix = "{library.prefix}", .version = {version},',
        f"  .functions = functions, .count = {len(functions)}, .fill_table = fill_table}};",
    ]
    write_if_changed(directory / f"{name}_functions.h", header)
    write_if_changed(directory / f"{name}_functions.c", source)
