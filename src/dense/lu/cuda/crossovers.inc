// From lanewise_crossovers on an H100, with equal neighbours merged. See docs/performance.md.
{32, 1, "registers"},
{168, 1, "shared"},
{1024, 1, "blocked"},
{1536, 1, "cusolver"},
{1536, 96, "cublas"},
{2048, 1, "cusolver"},
{2048, 96, "cusolver+cublas"},
{4096, 1, "cusolver"},
