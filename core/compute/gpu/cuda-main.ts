// The engine that hosts the CUDA addon. The addon has a process to itself because it links another version of libfaiss
// than the CPU's, and because FAISS aborts on most CUDA errors.
import { createRequire } from 'node:module';
import { parentChannel, serve } from '../../engine/server.ts';

// It is loaded within a call, so that a failure to load is that call's answer.
serve(parentChannel(), (name, args) => createRequire(import.meta.url)(process.argv[2])[name](...(args as unknown[])));
