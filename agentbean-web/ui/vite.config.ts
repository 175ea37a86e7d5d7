import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";
import { compression } from "vite-plugin-compression2";

/** The hub behind `npm run dev`. */
const hub = process.env.AGENTBEAN_URL ?? "http://127.0.0.1:4100";

export default defineConfig({
  plugins: [react(), compression({ algorithms: ["brotliCompress", "gzip"] })],
  css: {
    postcss: {
      plugins: [
        {
          // One arrow in a message would otherwise fetch 100 KB of symbols that the system has.
          postcssPlugin: "drop-symbol-font",
          AtRule: (rule) => {
            if (rule.name === "font-face" && rule.toString().includes("inter-extra")) rule.remove();
          },
        },
      ],
    },
  },
  build: {
    // The content security policy allows no data: URLs.
    assetsInlineLimit: 0,
    license: { fileName: "licenses.txt" },
    reportCompressedSize: false,
    chunkSizeWarningLimit: 800,
  },
  server: {
    host: "127.0.0.1",
    proxy: { "/api": { target: hub, ws: true } },
  },
});
