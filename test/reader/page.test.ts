// Opens what `dynctx explain` writes in Chromium. Without one the test is skipped, unless DYNCTX_REQUIRE_BROWSER is 1.

import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { expect, onTestFinished, test } from "vitest";
import type { Reply } from "../../src/index.js";
import { dynctx } from "../support/commands.js";
import { savedModel } from "../support/examples.js";
import { scratch } from "../support/files.js";

const executablePath = (process.env.PATH ?? "")
  .split(delimiter)
  .flatMap((folder) => ["chromium", "chromium-browser", "google-chrome"].map((name) => join(folder, name)))
  .find((path) => existsSync(path));

const NAME = "<script>document.title='name'</script>";
const SENTENCE = 'Ada wrote <script>document.title="passage"</script> & <img src=x> &amp; a poem.';
const QUESTION = "[X] wrote a poem </title><b>";

test.skipIf(!executablePath && process.env.DYNCTX_REQUIRE_BROWSER !== "1")(
  "the page shows the chosen candidate's evidence, loads nothing, and keeps markup as text",
  async () => {
    const file = scratch("passage.txt", `${SENTENCE} Bob built a boat. Later Bob sold it.`);
    const { path } = await savedModel("matched", 5);
    const [args, out] = [
      [QUESTION, file, "--entity", `${NAME}|Ada`, "--entity", "Bob", "--model", path],
      scratch("page.html"),
    ];
    expect(dynctx("explain", ...args, "--out", out).status).toBe(0);
    const { candidates }: Reply = JSON.parse(dynctx("ask", ...args, "--json").stdout);

    const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
    onTestFinished(() => browser.close());
    const page = await browser.newPage();
    const requested: string[] = [];
    page.on("request", (request) => requested.push(request.url()));
    await page.goto(pathToFileURL(out).href);
    const texts = (selector: string) => page.locator(selector).allInnerTexts();
    const percent = (share: number | null) => `${(100 * (share ?? Number.NaN)).toFixed(1)}%`;

    expect([await page.title(), await texts("h1")]).toEqual([QUESTION, [QUESTION]]);
    expect(await page.locator("script, img").count()).toBe(0);
    expect(await texts("label bdi")).toEqual(candidates.map(({ name }) => name));
    await page.getByLabel(NAME).check();
    expect(await texts("label .share")).toEqual(candidates.map(({ probability }) => percent(probability)));
    expect(await texts("section:visible h2")).toEqual([NAME]);
    expect(await texts("section:visible td[dir]")).toEqual([SENTENCE]);

    await page.getByLabel("Bob").check();
    const { sentences, byway } = candidates[candidates.findIndex(({ name }) => name === "Bob")];
    const inOrder = sentences.toSorted((a, b) => a.start - b.start);
    expect(await texts("section:visible mark")).toEqual(["Bob", "Bob"]);
    expect(await texts("section:visible .attention")).toEqual(
      [...inOrder.map(({ attention }) => attention), byway].map(percent),
    );
    expect(await texts("section:visible .match .share")).toEqual(inOrder.map(({ match }) => percent(match)));
    expect(requested).toEqual([pathToFileURL(out).href]);
  },
);
