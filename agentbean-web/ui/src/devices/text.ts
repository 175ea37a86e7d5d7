import { defineText } from "../preferences/language";

export const useDeviceText = defineText(
  {
    devices: "Devices",
    device: "Device",
    online: "Online",
    offline: "Offline",
    add: "Add a device",
    addHint: "A device is a computer of yours that runs agents and shares folders.",
    join: "On that computer, join the team",
    run: "Start it, and leave it running",
    expiresIn: "The code works once. Expires in",
    expired: "This code has expired.",
    renew: "Make a new one",
    waiting: "Waiting for the device…",
    joined: (name: string) => `${name} has joined. Now start it.`,
    connected: (name: string) => `${name} is connected.`,
    loopback: (host: string) =>
      `${host} works only on this computer. For another, put the hub behind a TLS proxy or tunnel, run it as agentbean up --public-url URL, and use that address.`,
    plainHttp:
      "This address is not encrypted, so the command is refused unless you add --allow-http.",
  },
  {
    devices: "设备",
    device: "设备",
    online: "在线",
    offline: "离线",
    add: "添加设备",
    addHint: "设备是你用来运行智能体、共享文件夹的电脑。",
    join: "在那台电脑上加入团队",
    run: "启动它，并保持运行",
    expiresIn: "邀请码只能使用一次，剩余",
    expired: "邀请码已过期。",
    renew: "重新生成",
    waiting: "正在等待设备…",
    joined: (name) => `${name} 已加入，请启动它。`,
    connected: (name) => `${name} 已连接。`,
    loopback: (host) =>
      `${host} 只在本机有效。要从其他电脑连接，请把服务放在 TLS 代理或隧道之后，用 agentbean up --public-url URL 启动，并改用该地址。`,
    plainHttp: "此地址未加密，除非加上 --allow-http，否则命令会被拒绝。",
  },
);
