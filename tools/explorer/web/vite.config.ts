import { defineConfig } from "vite";

// The server embeds these files by name: see ../CMakeLists.txt.
export default defineConfig({
  base: "./",
  logLevel: "warn",
  build: {
    target: "es2022",
    modulePreload: false,
    reportCompressedSize: false,
    chunkSizeWarningLimit: 800,
    rollupOptions: { output: { entryFileNames: "app.js", assetFileNames: "app[extname]" } },
  },
  esbuild: { legalComments: "eof" },
});
