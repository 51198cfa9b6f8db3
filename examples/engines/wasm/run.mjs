// Runs every `check_` export of a module. Usage: node run.mjs MODULE.wasm scalar|simd
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";

const [path, kind] = process.argv.slice(2);
assert(["scalar", "simd"].includes(kind), "usage: node run.mjs MODULE.wasm scalar|simd");

// With no imports, this also shows that the library needs nothing from its host.
const { exports } = new WebAssembly.Instance(new WebAssembly.Module(readFileSync(path)));
assert.equal(exports.uses_simd() ? "simd" : "scalar", kind, "the module is the other build");

const checks = Object.keys(exports).filter((name) => name.startsWith("check_"));
assert(checks.length > 0, "the module has no checks");
for (const name of checks) {
  // A Rust panic is a trap, which throws.
  const passed = exports[name]() === 1;
  console.log(`${passed ? "ok    " : "FAILED"} ${name} (${kind})`);
  if (!passed) process.exitCode = 1;
}
