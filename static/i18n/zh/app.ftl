### 每个页面的外框。

nav-lessons = 课程
nav-sandbox = 沙盒
nav-live = 实时
app-present = 演示
app-leave-present = 退出演示模式
app-copy-link = 复制链接
app-copied = 已复制
app-copy-failed = 请从地址栏复制
app-other-language = English
app-theme = 切换浅色和深色
app-close = 关闭
app-not-found = 没有这个页面
list-separator = 、

## 作为示例提供的场景。

scenario-startup-3 = 三台服务器启动
scenario-startup-5 = 五台服务器逐台启动
scenario-zxid-beats-id = Leader 宕机：zxid 优先于 ID
scenario-write = 经 Follower 的一次写入
scenario-sync-diff = DIFF：Follower 追赶进度
scenario-sync-disk-diff = 来自磁盘日志的 DIFF
scenario-sync-trunc = TRUNC：消失的写入
scenario-sync-snap = SNAP：落后太多
scenario-sync-textbook = 三种追赶方式（3.4）
scenario-partition = 3 + 2 网络分区
scenario-observers = Observer
scenario-ack-before-fsync = 破坏规则，丢失写入
