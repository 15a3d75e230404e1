import {
  Asterisk,
  Bot,
  Braces,
  Glasses,
  Hexagon,
  Pi,
  Sparkle,
  SquareTerminal,
  type LucideIcon,
} from "lucide-react";

const ICONS: Record<string, LucideIcon> = {
  claude: Asterisk,
  codex: Hexagon,
  gemini: Sparkle,
  copilot: Glasses,
  opencode: Braces,
  pi: Pi,
};

/** With no agent, the icon of a plain terminal. */
export function AgentIcon({ agent, size = 15 }: { agent: string | null; size?: number }) {
  if (agent === null)
    return <SquareTerminal size={size} strokeWidth={1.75} color="var(--text-faint)" />;
  const Icon = ICONS[agent] ?? Bot;
  const color = agent in ICONS ? `var(--agent-${agent}, var(--text-muted))` : "var(--text-muted)";
  return <Icon size={size} color={color} />;
}
