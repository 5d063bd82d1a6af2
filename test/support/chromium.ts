import { chromium } from 'playwright-core';
import { findProgram } from '../../core/setup/places.js';

export const chromiumProgram = findProgram('chromium', 'chromium-browser', 'google-chrome');

export function launchChromium() {
  return chromium.launch({ executablePath: chromiumProgram, args: ['--disable-gpu', '--disable-quic'] });
}
