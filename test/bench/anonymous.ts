import { homedir, hostname } from 'node:os';
import { basename } from 'node:path';

/** Another program's words, without folders, UUIDs, or the names of the user and the machine. */
export function anonymous(text) {
  const names = [hostname(), hostname().split('.')[0], basename(homedir()), process.env.USER, process.env.LOGNAME];
  // A folder may hold spaces, so all goes from a path's first slash to the last before a quote or a colon.
  const pathless = text
    .replace(/[\w.~-]*\/[^'":;\n]*\//g, '')
    .replace(/\b[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}\b/gi, '_');
  return names
    .filter(Boolean)
    .reduce((rest, name) => rest.replace(new RegExp(`\\b${name.replace(/\W/g, '\\$&')}\\b`, 'g'), '_'), pathless);
}
