import { beforeAll, expect, onTestFinished } from 'vitest';
import { launchChromium } from './launch.ts';

const LAPTOP = { width: 1280, height: 800 };
const LOCAL = /^(file:|blob:|data:|http:\/\/(127\.0\.0\.1|localhost)[:/])/;

/** One Chromium for the tests of a file. */
export function useChromium() {
  let browser;
  beforeAll(async () => {
    browser = await launchChromium();
    return () => browser.close();
  });
  return {
    /**
     * A page that is closed when the test ends. The test fails if the page has an uncaught error, opens a dialog, or
     * asks for anything outside this machine. `options` are those of Playwright's `newContext`.
     */
    async open(url, options?) {
      const context = await browser.newContext({ viewport: LAPTOP, ...options });
      const faults = [];
      context.on('weberror', (event) => faults.push(event.error().stack));
      context.on('request', (request) => LOCAL.test(request.url()) || faults.push(`asked for ${request.url()}`));
      context.on('dialog', (dialog) => {
        faults.push(`opened a dialog: ${dialog.message()}`);
        return dialog.dismiss();
      });
      onTestFinished(async () => {
        await context.close();
        expect(faults).toEqual([]);
      });
      const page = await context.newPage();
      await page.goto(url);
      return page;
    },
  };
}
