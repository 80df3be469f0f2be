// Prints the checksum of the wasm module whose path is the argument.
import { readFileSync } from "node:fs";

const { instance } = await WebAssembly.instantiate(readFileSync(process.argv[2]));
console.log(BigInt.asUintN(64, instance.exports.checksum()).toString(16).padStart(16, "0"));
