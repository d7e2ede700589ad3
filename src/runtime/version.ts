/** As in package.json, which an application that bundles dynctx does not have. */
export const version: string = "0.2.0";
