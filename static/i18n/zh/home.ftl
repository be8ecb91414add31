### 首页，以及课程的各章。

home-title = 随时可能宕机，三台服务器怎样达成一致？
    .text = ZooKeeper 保管着其他系统赖以运行的锁和配置。它的服务器选出一个 Leader，由 Leader 为每次写入排定顺序。一票一票地看它们如何做决定。这个页面运行的就是真实服务器的代码。
home-start = 开始：为什么要有 Leader？· 3 分钟
home-start-own = 开始：{ $title }
home-continue = 继续：{ $title }
home-finished = 全部学完了，去沙盒看看
home-doctor = 我的集群选不出 Leader
home-ensemble = 三台模拟的服务器
home-hint = 点击一台服务器，把它杀掉
home-kill = 杀掉 { $id }
home-course = 课程
home-lessons = { $total } 课
use-practice = 练习
    .text = 做不完的练习题，以及限定故障次数的挑战。
use-sandbox = 制造故障
    .text = 让最多九台服务器崩溃、卡住或分区，再回到过去重来。
use-live = 观察真实的服务器
    .text = 连接一个运行中的集群，或把它的日志拖到这个页面上。
use-myths = 核实一个说法
    .text = 关于 ZooKeeper 的文章里有不少错误。看看能给出结论的那一步。
use-glossary = 查一个术语
    .text = epoch、zxid、法定人数等等，附有 Apache 中的名称。

## 两个多数派的图

majorities-title = 任意两个多数派必有交集
    .text = 一次写入要有**多数派**（超过一半的服务器）保存之后，Leader 才算它完成。选出新的 Leader 同样需要多数派。点击服务器，试着找出两个没有交集的多数派。
elections-about = 四次真实的运行
    .text = 每一行都执行同一个脚本，直到所有运行中的服务器都开始服务。点击名称可在沙盒中打开那次运行。消息指选票和数据报，不包括 TCP 自身需要的包。
elections-title = 同一个脚本，四种选举
elections-messages = 消息数
elections-time = 全部开始服务
elections-served = **{ $after }**，Leader 是 { $leader }
elections-stuck = { $after } 后**仍未服务**
elections-joining = 发现与同步
elections-plain-only = 旧的选举算法只支持普通投票者：不能有 Observer、分组、权重或成员变更。
majorities-first = 保存了这次写入
majorities-second = 选出下一任 Leader
majorities-size = 5 台中的 { $have } 台：{ $enough ->
        [yes] 是多数派
       *[no] 不够
    }
majorities-both = 两组都有
majorities-overlap = **两组都包含 { $servers }，**所以选下一任 Leader 时，必有一台服务器持有这次写入。
majorities-apart = **两组没有交集，**这次写入可能被遗忘。这只有在某一组不过半时才会发生。
majorities-lucky = **两组都包含 { $servers }，但只是碰巧：**其中一组不是多数派。
