import { existsSync, readdirSync } from 'node:fs';
import { RECIPES } from './addons.js';
import { addonFile, ensureAddons, lacksHeaders } from './compiler.js';
import { ensureDependencies, findDependency, INSTALLING_PACKAGES, isCheckout } from './dependencies.js';
import { ensureElectron, INSTALLING_ELECTRON } from './electron.js';
import { ensureEngineBundle } from './engine-bundle.js';
import { faissRecipes } from './faiss.js';
import { launchCommand, recallLaunch, rememberLaunch, sourceStamp } from './launch-cache.js';
import { INSTALLING_HEADERS } from './npm-runtime.js';
import { cacheFolder, isApp } from './places.js';
import { condaRuntimeMarker, ensureRuntime, runtimeStep } from './runtime.js';
import { sqliteRecipe } from './sqlite.js';
import { ensureSnapshot } from './startup-snapshot.js';
import { inSteps, SetupError } from './steps.js';
import { GET_CONDA, glibcLoss, glibcVersion, isGlibcBelow, OLDEST_GLIBC, PREBUILT_GLIBC } from './system.js';
import { condaForCompiler, ensureCompiler, findCompiler, INSTALLING_COMPILER } from './toolchain.js';
import { BUILDING_WINDOW, ensureWindowBundle } from './window-bundle.js';

const COMPILING = 'Compiling native code';

/**
 * Does whatever set-up is missing, and says how to start an engine process.
 * @param {import('./launch-cache.js').EngineEntry} entry
 * @returns {ReturnType<typeof launchCommand>}
 */
export function prepareEngine(entry) {
  return launchCommand(recallLaunch(sourceStamp()) ?? ensureEngine(), entry);
}

/**
 * Checks all that an engine needs, and makes what is missing.
 * @param {{ electron?: boolean, page?: boolean }} [more] What the command will need next, so that it is counted too.
 * @returns {import('./launch-cache.js').Launch}
 */
export function ensureEngine({ electron = false, page = false } = {}) {
  const plan = () => [...engineSteps(), ...(electron ? [INSTALLING_ELECTRON] : []), ...(page ? [BUILDING_WINDOW] : [])];
  return inSteps({ plan, notes: limits }, () => {
    if (!hasCompiled()) requirePrerequisites();
    const runtime = ensureRuntime();
    ensureDependencies();
    const stamp = sourceStamp();
    const addons = compileAll(runtime);
    const launch = { node: runtime.node, snapshot: ensureSnapshot(runtime), ...ensureEngineBundle(stamp), addons };
    rememberLaunch(stamp, { ...launch, awaitedRuntime: runtime.prefix ? undefined : condaRuntimeMarker() });
    if (electron) ensureElectron();
    if (page) ensureWindowBundle();
    return launch;
  });
}

/** @returns {void} Before any download, so that nobody waits for a refusal. */
function requirePrerequisites() {
  if (isGlibcBelow(OLDEST_GLIBC)) {
    throw new SetupError(
      `Boxwood needs glibc ${OLDEST_GLIBC} or later, and this system has ${glibcVersion()}. Run it in a container, such as with Apptainer.`,
    );
  }
  if (!condaForCompiler()) ensureCompiler();
}

/** @returns {boolean} If so, this machine may do without a compiler, as a cluster's compute nodes do. */
function hasCompiled() {
  return isApp || (existsSync(cacheFolder()) && readdirSync(cacheFolder()).some((name) => name.startsWith('kernels-')));
}

/**
 * @param {import('./runtime.js').Runtime} runtime
 * @returns {Record<string, string>} The files of the addons.
 */
function compileAll({ prefix }) {
  // The slowest go first, so that the cores finish together.
  const sqlite = isGlibcBelow(PREBUILT_GLIBC) ? [sqliteRecipe()] : [];
  // A wrong FAISS_ROOT must stop only the commands that need FAISS.
  const faiss = prefix && !process.env.FAISS_ROOT ? faissRecipes(prefix) : [];
  const recipes = [...sqlite, ...faiss, ...Object.values(RECIPES).map((recipe) => recipe())];
  const files = ensureAddons(recipes, COMPILING);
  // Each machine that shares this cache chooses its build of FAISS when it needs one.
  return Object.fromEntries(
    recipes.flatMap((recipe, at) => (faiss.includes(recipe) ? [] : [[recipe.name, files[at]]])),
  );
}

/** @returns {string[]} The steps that a first start takes on this machine. */
function engineSteps() {
  const runtime = runtimeStep();
  return [
    ...(runtime ? [runtime] : []),
    ...(isCheckout() ? [INSTALLING_PACKAGES] : []),
    ...(findCompiler() ? [] : [INSTALLING_COMPILER]),
    ...(!runtime && lacksHeaders() ? [INSTALLING_HEADERS] : []),
    COMPILING,
  ];
}

/** @returns {string[]} What this machine does without. */
function limits() {
  const notes = [];
  if (!ensureRuntime().prefix) {
    const faissNode = findDependency('faiss-node');
    const hasPortable = faissNode && existsSync(addonFile(faissNode, 'faiss-node'));
    const indexes = hasPortable ? ', and approximate indexes are slower' : ', and only exact indexes work';
    notes.push(
      `Without conda, image DBs build more slowly${process.env.FAISS_ROOT ? '' : indexes}. To get conda, which needs no root, run:\n  ${GET_CONDA}`,
    );
  }
  const loss = glibcLoss();
  if (loss) notes.push(`${loss.detail}. ${loss.remedy}`);
  return notes;
}
