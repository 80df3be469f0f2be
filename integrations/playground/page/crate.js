// The wasm module. All geometry comes from here.

let crate;

export async function load() {
  const response = await fetch(new URL("playground.wasm", import.meta.url));
  if (!response.ok) throw new Error(`playground.wasm: ${response.status} ${response.statusText}`);
  crate = (await WebAssembly.instantiate(await response.arrayBuffer())).instance.exports;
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
