// core/base/threads starts its threads from the file of this name beside its own, which in the bundle is run-engine.cjs.
require('./run-engine.cjs');
