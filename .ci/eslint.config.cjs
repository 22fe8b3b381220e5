// The project's scripts run in a page.
module.exports = [require("@eslint/js").configs.recommended, { languageOptions: { globals: require("globals").browser } }];
