### 实时页面。

live-badge = 实时
live-paused = 已暂停
live-reconnecting = 正在重连
live-pause = 暂停画面
live-resume = 回到实时
live-connecting = 正在寻找服务器…
    .text = 实时页面显示真实的服务器，但这个地址上还没有检查器应答。请运行 `zabscope demo`，再打开它打印的地址。
live-newer-format = 服务器使用的格式比本页面新。请刷新页面。
live-refused = 演示程序拒绝了：{ $reason }
live-no-answer = 演示程序没有应答。
