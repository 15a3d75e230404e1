import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

export default defineConfig({
  plugins: [react()],
  build: {
    // The content security policy allows no data: fonts.
    assetsInlineLimit: 0,
    // The page comes from loopback, where one large script loads fastest.
    chunkSizeWarningLimit: 2048,
  },
});
