import { fileURLToPath } from "node:url";
import { defineConfig } from "vite";

const here = (path: string): string => fileURLToPath(new URL(path, import.meta.url));

// The server embeds these files by name: see ../CMakeLists.txt. The mode "playground" adds its files
// to a folder that has the engine: see ../../playground/CMakeLists.txt.
export default defineConfig(({ mode }) => ({
  root: here(mode === "playground" ? "playground" : "."),
  publicDir: here("public"),
  base: "./",
  logLevel: "warn",
  build: {
    target: "es2022",
    emptyOutDir: false,
    modulePreload: false,
    reportCompressedSize: false,
    chunkSizeWarningLimit: 800,
    rollupOptions: { output: { entryFileNames: "app.js", assetFileNames: "app[extname]" } },
  },
  worker: { format: "es", rollupOptions: { output: { entryFileNames: "worker.js" } } },
  esbuild: { legalComments: "eof" },
}));
