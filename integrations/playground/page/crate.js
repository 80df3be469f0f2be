// The wasm module. All geometry comes from here.

let crate;

/** A module that only declares the type of a function that returns a vector. */
const USES_SIMD = new Uint8Array([0, 97, 115, 109, 1, 0, 0, 0, 1, 5, 1, 96, 0, 1, 123]);

export async function load() {
  if (!globalThis.WebAssembly?.validate(USES_SIMD)) throw new Error("This page needs WebAssembly with SIMD.");
  try {
    const response = await fetch(new URL("playground.wasm", import.meta.url));
    if (!response.ok) throw new Error(`${response.status} ${response.statusText}`);
    crate = (await WebAssembly.instantiate(await response.arrayBuffer())).instance.exports;
  } catch (error) {
    throw new Error(`The download of \`playground.wasm\` failed (${error.message}). Reload to try again.`);
  }
}

/** Sends a `Request` of `src/lib.rs`. It returns the answer, or throws the crate's error. */
export function ask(request) {
  const bytes = new TextEncoder().encode(JSON.stringify(request));
  message(bytes.length).set(bytes);
  const { answer, error } = JSON.parse(new TextDecoder().decode(message(crate.answer())));
  if (error) throw new Error(error);
  return answer;
}

function message(length) {
  // The call may grow the memory, which replaces its buffer.
  const address = crate.message(length);
  return new Uint8Array(crate.memory.buffer, address, length);
}
