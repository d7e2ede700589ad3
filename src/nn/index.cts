// For require(), which Node lets load the one ES module. This file gives TypeScript's CommonJS users its types.

import nn = require("./index.js");

export = nn;
