### “为什么”面板的文字：一个标题，加上 .text 里的几句话。
### $me 是这一步的执行者。

## 这一步的起因

cause-started = { $me } 启动
cause-vote = { $me } 收到 { $from } 的选票
cause-report = { $me } 从 { $from } 得知谁是 Leader
cause-handshake = { $from } 连接 { $me }
cause-packet = { $me } 收到 { $from } 的 { $packet }
cause-opened = { $me } 建立了一条连接
cause-dial-failed = { $me } 连不上 { $peer }
cause-closed = { $me } 的一条连接关闭
cause-disk = { $me } 写盘完成
cause-request = { $me } 收到客户端请求
cause-client = 客户端 { $client }
cause-fault = 故障
cause-exited = { $me } 的进程结束
cause-repair = 恢复
cause-violation = 模拟器的检查
cause-gap = 记录缺失
cause-mark = 时钟

timer-finalize = { $me } 的等待结束
    .text = { $me } 等待期间没有更优的选票到来。
timer-resend = { $me } 没有收到任何消息
    .text = LOOKING 状态的服务器在一段沉默后会重发通知。
timer-pause = { $me } 的停顿结束
    .text = 它现在可以发起选举了。
timer-connect = { $me } 的连接超时
    .text = 一条选举连接始终没有建立，或对方始终没有报上 ID。下次发送选票时会重新连接。
timer-redial = { $me } 再次连接 Leader
    .text = Leader 可能还没结束自己的选举，所以 Learner 会尝试五次。
timer-hold = { $me } 不再让 Learner 等待
    .text = 一个 Learner 在 { $me } 确定自己是否当选之前就连了上来，现在已经等得够久了。
timer-init-limit = { $me } 的 initLimit 到期
    .text = 在发现和同步的每一步，新 Leader 最多用这么久等待过半响应。
timer-ping = { $me } 的半个 tick 到了
    .text = Leader 每半个 tick 向 Learner 发一次 PING，每个 tick 检查一次是否仍有过半响应。
timer-leader-silence = { $me } 的 Leader 没有动静
    .text = Learner 等待 Leader 数据包的时间是有限的。
timer-sessions = { $me } 检查会话
    .text = 会话每个 tick 检查一次。只有 Leader 能让会话过期。

## 选举连接

why-hung-up = { $me } 连上 { $peer } 后主动断开
    .text = 两台服务器之间只保留一条选举连接，即 **ID 较大的一方**发起的那条。所以 { $me } 只报上自己的 ID，等 { $peer } 回连。
why-called-back = { $me } 回连 { $peer }
    .text = 连接由 ID 较大的一方保留，所以 { $me } 断开 { $peer } 发起的连接，改由自己发起。
why-no-call-back = { $peer } 始终没有回连 { $me }
    .text = { $me } 已连上 { $peer } { $calls } 次，但只有 ID 较大一方的连接才传送选票。{ $peer } 很可能连不上 { $me } 的选举端口。
why-duplicate-id = 另一台服务器也自称 { $id }
    .text = 两台服务器的 `myid` 相同。{ $me } 拒绝了这条连接。

## 选举

why-election-delayed = { $me } 稍等片刻再寻找 Leader
    .text = { $failed_attempts ->
        [0] Observer 会先停顿一下（这次是 { $wait }），让有投票权的服务器先行。
       *[other] 它已有 { $failed_attempts } 次没等到提供服务就失败了，所以先等 { $wait }，避免空转。
    }
why-election-started = { $me } 投票给自己
    .text = { $me } 清空投票箱，进入第 { $round } 轮选举。它带着自己的 epoch { $epoch } 和最新事务 ID `{ $zxid }` 推举自己，并通知所有投票者。
why-observer-looks = { $me } 询问谁是 Leader
    .text = Observer 没有投票权，但同样会进入 LOOKING 并使用选举端口，从投票者那里得知结果。
why-rank-same = 两张选票完全相同。
why-rank-blank = Observer 自己的选票是空白的，任何真正的选票都比它优。
why-rank-weightless = { $other } 本来排名更高，但权重为 0 的服务器永远不会当选。
why-weighed = { $unit ->
        [weight] 这里的法定人数按权重计算。{ $me } 能计入的服务器权重合计为 { $have }，需要 { $need }。
       *[groups] 这里的法定人数要求在 { $need } 个组里权重过半。{ $me } 能计入的服务器在 { $have } 个组里做到了。
    }{ $enough ->
        [yes] **已达到法定人数**。
       *[no] 还不够。
    }{ $waits ->
        [yes] { $me } 仍会等一等，以防有更好的选票正在路上。
       *[no] { "" }
    }
why-rank-epoch = { $leader } 同步过的 Leader 比 { $other } 的更新，所以不论 zxid 和 ID 如何，它都胜出。
why-rank-zxid = 两者 epoch 相同，而 { $leader } 的历史更新，所以不用再比 ID。
why-rank-id = 两位候选者的历史相同，所以 ID 大的胜出。
why-rank-id-empty = 两位候选者都没有历史，所以 ID 大的胜出。
why-vote-switches = { $me } 改投 { $leader }
    .text = { $reason }{ $own ->
        [yes] { $me } 不再投给自己，并通知所有人。
       *[no] { $me } 比较的是**它手里的选票**（投给 { $other }），而不是自己的 ID。随后它通知所有人。
    }
why-vote-kept = { $me } 仍然投给 { $leader }
    .text = { $reason }{ $me } 把 { $from } 的选票放进投票箱，不作回复。
why-vote-agrees = { $from } 和 { $me } 都投给 { $leader }
    .text = 这与 { $me } 手里的选票相同，于是为 { $leader } 计一票。
why-vote-observed = { $me } 记下一张投给 { $leader } 的选票
    .text = { $reason }没有人会统计 { $me } 的意见。
why-vote-repeated = { $me } 已经有这张选票
    .text = { $from } 重发了选票。投票箱里每个发送者只占一格，所以没有变化。
why-vote-newer-round = { $me } 进入第 { $round } 轮，投给 { $leader }
    .text = { $me } 采用更新的选举轮次并清空投票箱。**采用的只是轮次**：这张选票仍要胜过 { $me } 投给自己的那张。{ $reason }
why-stale-round = { $me } 不统计过期的选票
    .text = { $from } 还停在第 { $theirs } 轮。{ $me } 回复自己的选票，让 { $from } 知道已经是第 { $mine } 轮。
why-ignored-non-voter = { $me } 忽略投给 { $named } 的选票
    .text = 在 { $me } 的配置里 { $named } 没有投票权。{ $from } 的成员列表很可能不一样。
why-ignored-no-history = { $me } 忽略 { $from } 的选票
    .text = 它的 zxid 是 −1，表示候选者没有可用的历史。
why-ignored-observing = { $me } 忽略 { $from }
    .text = OBSERVING 状态的服务器无权决定谁当 Leader。
why-ignored-both-settled = { $me } 忽略一条迟到的消息
    .text = { $me } 和 { $from } 都已做出决定，不必计票，也不必回复。
why-ignored-we-observe = { $me } 不回复 { $from }
    .text = Observer 不回复投票者，否则双方会来回应答个不停。
why-quorum-reached = { $me } 看到 { $leader } 得票过半
    .text = **{ $leader } 已有 { $have } 票，已过半。**{ $me } 还不下结论：它最多再等 { $wait }，以防更优的选票正在路上。
why-wait-restarted = { $me } 继续等待
    .text = { $same ->
        [yes] { $from } 也同意，但这已不影响结果。
       *[no] { $from } 的选票并不更优，被丢弃。
    }等待期间必须没有任何消息，所以重新计时。
why-wait-broken = 更优的选票打断了 { $me } 的等待
    .text = **等待正是为了这种情况：**{ $from } 的选票胜过了已经过半的那张。
why-wait-skipped = { $me } 不必等待
    .text = 所有投票者都同意 { $leader }，不可能再有更优的选票。Apache 在这里仍会等 200 ms。
why-wait-skipped-lost = { $me } 不必等待
    .text = 除了刚失去、连接也已关闭的 Leader { $lost }，大家都同意 { $leader }，不可能再有更优的选票。Apache 在这里仍会等 200 ms。
why-report-short = { $me } 听说 { $leader } 是 Leader
    .text = { $from } 已经做出决定，它的选票不参与比较。光是听说还不够：{ $me } 需要 { $need } 份报告，现有 { $have } 份。
why-report-unconfirmed = { $me } 等 { $leader } 亲口确认
    .text = 过半服务器支持 { $leader }，但它也许已经宕机。{ $me } 需要 Leader 本人的确认。
why-report-convinces = { $me } 加入 { $leader }
    .text = 过半服务器支持 { $leader }，它本人也确认了。**正常工作的 Leader 不会被挑战**，哪怕新来的候选者更优。
why-elected-leader = { $me } 进入 LEADING
    .text = { $me } 赢得了第 { $round } 轮选举。没有人宣布结果：每台服务器各自得出结论。过半服务器加入并完成同步之前，它还不能提供服务。
why-elected-follower = { $me } 进入 FOLLOWING
    .text = { $me } 认定 { $leader } 当选，并连接它的集群通信端口。完成同步之前，它还不能提供服务。
why-elected-observer = { $me } 进入 OBSERVING
    .text = { $me } 得知 { $leader } 是 Leader，于是连接它的集群通信端口进行同步。
why-settled-reply = { $me } 告诉 { $to }：Leader 是 { $leader }
    .text = { $me } 已是 { $state }，不再比较选票，只把自己的结论回复给 LOOKING 的投票者。
why-non-voter-reply = { $me } 回复没有投票权的一方
    .text = 没有投票权的发送者从不计票，但会被告知当前的情况。
why-resent = { $me } 再试一次
    .text = { $redial_only ->
        [yes] 它的上一条消息还没有人收到，所以 { $me } 重新连接它们。
       *[no] 没有任何消息，所以 { $me } 重发通知。
    }下次等待 { $wait }。选举本身没有截止时间。

## 发现

why-dial-failed = { $me } 连不上 { $leader } 的集群通信端口
    .text = 这是 { $of } 次尝试中的第 { $attempt } 次。{ $leader } 可能还不知道自己当选了。
why-learner-held = { $me } 让 { $learner } 先等着
    .text = { $me } 自己的选举还没结束，{ $learner } 就连了上来。这条连接会保留到 { $me } 确定自己是否当选。
why-sends-info = { $me } 向 { $leader } 报到
    .text = { $packet } 带着 { $me } 接受过的最新 epoch（{ $accepted }），好让 Leader 选一个更大的。
why-learner-joined = { $me } 收到 { $learner } 的报到
    .text = { $learner } 接受过 epoch { $accepted }。确定新 epoch 需要 { $need } 个投票者，算上自己，{ $me } 已有 { $have } 个。
why-learner-joined-late = { $me } 接纳 { $learner }
    .text = epoch 已经确定，所以 LEADERINFO 把同一个 epoch 发给 { $learner }。
why-epoch-chosen = { $me } 选定 epoch { $epoch }
    .text = 这过半服务器接受过的最大 epoch 是 { $highest }，所以**不可能有 Leader 在 epoch { $epoch } 提供过服务**。{ $me } 先把它写盘，再告诉别人。
why-sends-leader-info = { $me } 提出 epoch { $epoch }
    .text = 已接受的 epoch 已写入磁盘，{ $me } 不会再次选用它。LEADERINFO 请每个 Learner 对它做出承诺。
why-promise-made = { $me } 接受 epoch { $offered }
    .text = 它比 { $accepted } 新，所以 { $me } 承诺不再跟随更旧的 Leader。拿到 Leader 的历史之前，它的**当前** epoch 不变。
why-promise-repeated = { $me } 早已接受 epoch { $offered }
    .text = 它用 epoch −1 回复，这样同一个承诺不会被计两次。
why-promise-refused = { $me } 拒绝 epoch { $offered }
    .text = 它已经承诺了 epoch { $accepted }，绝不反悔。
why-sends-ack-epoch = { $me } 发出承诺
    .text = 承诺已经写盘。ACKEPOCH 告诉 Leader，{ $me } 的历史到 `{ $last_zxid }` 为止。
why-epoch-ack-counted = { $me } 计入 { $learner } 的承诺
    .text = { $learner } 的历史不比 { $me } 新。需要 { $need } 个承诺，现有 { $have } 个。
why-epoch-ack-uncounted = { $me } 不计入 { $learner } 的回复
    .text = 只有投票者新做出的承诺才算数。需要 { $need } 个，{ $me } 现有 { $have } 个。
why-epoch-ack-ahead = { $learner } 比它的 Leader 还新
    .text = 它的历史胜过 { $me } 的（epoch { $my_epoch }，`{ $my_zxid }`）。Leader 从不向别人索取历史，所以 { $me } 断开它，不予计数。
why-epoch-agreed = 过半服务器承诺了 epoch { $epoch }
    .text = 更旧的 Leader 再也无法过半。{ $me } 把 { $epoch } 存为当前 epoch，然后逐个同步 Learner。
why-passwords-differ = { $peer } 生成会话密码的方式不同
    .text = { $peer } 是 Apache 服务器。只要设置了 `zabscope.sessionPasswords=secret`，会话就无法在它和 { $me } 之间迁移。
why-data-lost = { $me } 丢失了数据
    .text = { $loss ->
        [damaged] 它的文件已损坏。
        [emptied] 它是空的，但其他服务器记得它曾有数据。
       *[no-database] 它是空的，而 `db.autocreate` 为 false。
    }它可能忘掉了某个写入或承诺，所以在 Leader 为它补齐数据之前，它不计入任何法定人数。
why-abstains = { $me } 寻找 Leader，但不支持任何人
    .text = 它丢失了数据，所以发出 zxid −1，这样的选票不会被计数。它只加入由其他服务器过半报告的 Leader。
why-ignored-we-lost-data = { $me } 不比较 { $from } 的选票
    .text = 它丢失了数据，它的支持可能让一台落后的服务器当选。
why-learner-lost-data = { $me } 不把 { $learner } 计入
    .text = { $learner } 丢失了数据，它的承诺无法证明哪些写入已提交。等其他服务器过半支持 { $me } 之后，{ $me } 才为它补齐数据。Apache 的 Leader 会把被清空的服务器照常计入。
why-all-voters-present = 所有投票者都在场，{ $me } 可以当 Leader
    .text = 数据完好的投票者不足半数。但所有投票者都承诺了 epoch { $epoch }，且没有谁比 { $me } 更新，所以不必再等更好的历史。
why-abdicated-better-voter = { $me } 退位，重新选举
    .text = 数据完好的支持者没有过半，而刚到的 { $learner } 可能有更好的历史。
why-bulletin = { $me } 从 { $from } 得知成员的近况
    .text = zabscope 的 Leader 会告诉 Learner 哪些投票者曾有数据，这样被清空的服务器就无法冒充新服务器。Apache 没有这种数据包。

## 同步

why-sync-diff-empty = { $me } 给 { $learner } 发空的 DIFF
    .text = { $learner } 什么都不缺，所以它的 DIFF 不带任何事务。
why-sync-diff = { $me } 给 { $learner } 发 DIFF
    .text = { $learner } 的历史是 { $me } 历史的前缀，只需补上 `{ $had }` 之后的 { $count } 个事务。
why-sync-trunc = { $me } 让 { $learner } 截断日志
    .text = { $learner } 有 `{ $had }`，而 { $me } 从未有过。它必须把日志回滚到 `{ $zxid }`。
why-sync-trunc-diff = { $me } 给 { $learner } 发 TRUNC，再发提案
    .text = { $learner } 有 `{ $had }`，而 { $me } 从未有过。它必须先回滚到 `{ $zxid }`，再补上 { $count } 个事务。
why-sync-snap = { $me } 给 { $learner } 发 SNAP
    .text = { $me } 列不出 `{ $had }` 之后的全部事务，所以发送 `{ $zxid }` 时刻的整棵数据树。
why-sync-snap-empty = { $me } 给 { $learner } 发 SNAP
    .text = { $learner } 一无所有，而 { $me } 已到 `{ $zxid }`。没有日志能追溯到 `0:0`，所以发送整棵数据树，哪怕它是空的。
why-sync-snap-other-epoch = { $me } 给 { $learner } 发 SNAP
    .text = { $me } 从未有过 `{ $had }`，而且它的下一条事务属于另一个 epoch。ZooKeeper 3.4 在这里发 TRUNC，之后的版本发送整棵数据树。
why-sync-snap-unsure = { $me } 给 { $learner } 发 SNAP
    .text = { $learner } 必须丢掉 `{ $had }`，但 Apache 服务器的日志里若没有目标事务，就会截错位置。快照总是安全的。
why-diff-empty-begun = { $me } 没有要补的事务
    .text = 它的历史和 Leader 一样，已经到 `{ $zxid }`。接下来是 NEWLEADER。
why-diff-begun = { $me } 开始追赶
    .text = 它的日志到 `{ $had }` 为止。缺少的事务（直到 `{ $zxid }`）会以成对的 PROPOSAL 和 COMMIT 发来。
why-trunc-begun = { $me } 必须把日志回滚到 { $zxid }
    .text = **已确认的写入不会丢失。**假如 `{ $had }` 提交过，选出的 Leader 就一定持有它。
why-snap-begun = { $me } 用快照替换自己的状态
    .text = Leader 在 `{ $zxid }` 时刻的整棵数据树取代了 { $me } 原有的一切。
why-truncated = { $me } 丢弃 { $dropped }
    .text = 它的日志现在到 `{ $to }` 为止，数据树也据此重建。从此只有 Leader 的历史才算数。
why-truncated-nothing = { $me } 没有要丢弃的事务
    .text = 它的日志在 `{ $to }` 之后没有事务。
why-trunc-impossible = { $me } 无法截断
    .text = 它的文件恢复不出 `{ $to }` 时刻的状态，于是重新连接并请求快照。
why-diff-has-gap = { $me } 发现 DIFF 有空洞
    .text = `{ $got }` 不可能紧跟在 `{ $last }` 之后，于是 { $me } 重新连接并请求快照。
why-new-leader-received = { $me } 先保存历史，再保存 epoch
    .text = NEWLEADER 标志同步结束。**顺序很重要**：如果存了 epoch { $epoch } 却没存对应的历史，{ $me } 可能赢得选举，并丢掉已提交的写入。
why-new-leader-observed = { $me } 先保存历史，再保存 epoch
    .text = NEWLEADER 标志同步结束。磁盘上的 epoch { $epoch } 表示 { $me } 持有这任 Leader 的历史。Leader 不会等待 Observer。
why-new-leader-acked = { $me } 确认 NEWLEADER
    .text = 直到 `{ $last_zxid }` 的历史和当前 epoch { $epoch } 都已写盘，它可以为此担保了。
why-learner-synced = { $learner } 同步完成
    .text = 算上 { $me }，已有 { $have } 个投票者持有 Leader 的历史；需要 { $need } 个。
why-established = { $me } 开始提供服务
    .text = **过半服务器持有它的全部历史，这些历史就此全部提交。**{ $me } 发出 UPTODATE。epoch { $epoch } 的第一个事务将是 `{ $first }`。
why-sends-up-to-date = { $me } 通知 { $learner } 开始服务
    .text = Leader 已经确立，完成同步的 Learner 会收到 UPTODATE。
why-up-to-date = { $me } 开始提供服务
    .text = UPTODATE 表示 { $leader } 在 epoch { $epoch } 已获过半支持。{ $me } 开始接待客户端：读请求自己回答，写请求转发给 Leader。

## 广播

why-forwarded = { $me } 把请求转发给 { $leader }
    .text = 只有 Leader 能给写入排序，所以 `{ $op }` 交给它。客户端仍然连着 { $me }。
why-proposed = { $me } 发起提案 { $zxid }
    .text = 它给这个 `{ $op }` 分配下一个事务 ID，向 Follower 发送 PROPOSAL，自己也写日志。{ $op ->
        [createSession] **这只是在建立客户端的会话**：它的请求要等这个事务提交后才会发出。
       *[other] 此时还没有提交。
    }
why-logged = { $me } 把 { $zxid } 写入日志
    .text = 事务已排队等待写盘。**按照规则，Follower 必须等 fsync 完成才能发 ACK。**
why-acked = { $me } 确认 { $zxid }
    .text = 这个 ACK 承诺它已经落盘，崩溃也不会丢。
why-early-acked = { $me } 过早地确认 { $zxid }
    .text = **规则被破坏了，这个事务还只在内存里。**ACK 本应承诺它已经落盘。
why-early-ack-counted = { $me } 计入 { $from } 对 { $zxid } 的 ACK
    .text = 需要 { $need } 个，现在有 { $have } 个。规则被破坏了，这个 ACK 没有等待落盘。
why-early-committed = { $me } 提交 { $zxid }
    .text = 过半服务器已经确认，**但规则被破坏了，它可能还不在任何一块磁盘上。**
why-ack-counted = { $own ->
        [yes] { $me } 计入自己对 { $zxid } 的 ACK
       *[no] { $me } 计入 { $from } 对 { $zxid } 的 ACK
    }
    .text = { $own ->
        [yes] Leader 自己的 fsync 和别人的一样算一票。
       *[no] { $from } 已将它落盘。
    }需要 { $need } 个，现有 { $have } 个。
why-committed = { $me } 提交 { $zxid }
    .text = **过半服务器已持有它，今后的每一任 Leader 都会持有它。**{ $me } 应用该事务，并向 Follower 发 COMMIT，向 Observer 发 INFORM。
why-applied = { $me } 应用 { $zxid }
    .text = Leader 已经提交，于是它进入 { $me } 的数据树，读请求将能看到它。
why-snapshot-taken = { $me } 生成快照
    .text = 它保存 `{ $zxid }` 时刻的数据树，并开始新的日志文件，重启时就能少重放一些。
why-session-expired = { $me } 让一个会话过期
    .text = 已有 { $timeout } 没有任何服务器收到会话 `{ $session }` 的消息。Leader 用一个事务关闭它，和普通写入一样。

## 角色的结束

why-dropped-not-leading = { $me } 拒绝 { $learner }
    .text = { $learner } 把 { $me } 当作 Leader，但 { $me } 并不是。
why-dropped-not-a-member = { $me } 拒绝 { $learner }
    .text = { $learner } 不在 { $me } 的成员列表里。
why-dropped-link-closed = { $me } 失去 { $learner }
    .text = 它们的连接关闭了。只要剩下的仍然过半，{ $me } 就继续当 Leader。
why-dropped-replaced = { $learner } 重新连接 { $me }
    .text = 新连接取代旧连接，发现阶段重新开始。
why-dropped-silent = { $me } 断开 { $learner }
    .text = { $learner } 已有 { $limit } 没有消息，所以 { $me } 关闭连接。
why-dropped-unacked = { $me } 断开 { $learner }
    .text = { $learner } 没有在 `syncLimit`（{ $limit }）内确认 `{ $zxid }`。
why-dropped-fell-behind = { $me } 断开 { $learner }
    .text = 从磁盘读取它的 DIFF 期间，新提案太多了。它必须重新同步。
why-dropped-unexpected = { $me } 断开 { $learner }
    .text = { $learner } 发来了协议此刻不该出现的数据包。
why-abdicated-init-limit = { $me } 放弃当 Leader
    .text = `initLimit`（{ $limit }）已过，{ $awaited } 需要 { $need } 个投票者，却只有 { $have } 个。
why-abdicated-lost-quorum = { $me } 退位
    .text = 需要 { $need } 个投票者，算上自己它只剩 { $have } 个。**不过半就什么也提交不了**，所以它停止服务。
why-abdicated-outbid = { $me } 退位，好让 { $learner } 加入
    .text = { $learner } 曾向一个未能确立的 Leader 承诺了 epoch { $accepted }，因此永远无法跟随 epoch { $epoch }。重新选举会选出比两者都大的 epoch。Apache 的 Leader 则会一直把它留在集群之外。
why-abdicated-rollover = { $me } 为换新 epoch 而退位
    .text = `{ $last_zxid }` 的计数器即将溢出到 epoch 部分。重新选举会让它从头计数。
why-abandoned-unreachable = { $me } 放弃 { $leader }
    .text = 连接 { $leader } 集群通信端口的尝试全部失败。
why-abandoned-link-closed = { $me } 失去了 Leader { $leader }
    .text = 连接关闭了。**套接字关闭会被立刻察觉**，不用等超时，所以 { $me } 停止服务，进入 LOOKING。
why-abandoned-silent = { $me } 放弃沉默的 { $leader }
    .text = 整个 `{ $setting }`（{ $limit }）都没有消息。卡住或被隔离的 Leader 不会关闭套接字，只能靠这个超时发现。
why-abandoned-epoch-behind = { $me } 不跟随 { $leader }
    .text = { $leader } 提出 epoch { $offered }，但 { $me } 已承诺 { $accepted }。
why-abandoned-another-ensemble = { $me } 不跟随 { $leader }
    .text = { $leader } 属于一个从空磁盘重新建立的集群。它用与 { $me } 相同的 zxid 表示不同的写入，所以 { $me } 保留自己的数据，不加入。
why-abandoned-gap = { $me } 离开 { $leader }
    .text = `{ $got }` 不可能紧跟在 `{ $last }` 之后，有空洞的历史绝不接受。
why-abandoned-unexpected = { $me } 离开 { $leader }
    .text = { $leader } 发来了协议此刻不该出现的数据包。

## 没有做决定的步骤

why-started = { $me } 启动
    .text = 它从磁盘读出日志和两个 epoch。选举轮次从头开始。
why-opened = { $me } 与 { $peer } 连通
    .text = { $port }上建立了一条连接。只要连接不断，消息就按顺序到达。
why-no-answer = { $me } 连不上 { $peer }
    .text = 对方的{ $port }没有应答。{ $me } 下次有消息要发时会再连。
why-closed = { $me } 与 { $peer } 的连接关闭
    .text = 这是{ $port }上的连接。上面还没送达的消息都丢失了。
why-disk = { $me } 写盘完成
    .text = { $me } 排队的内容已经持久化。没有别的事在等它。
why-request = { $me } 收到客户端的消息
    .text = 读请求和心跳在本地回答，不需要联系其他服务器。
why-handshake = { $from } 向 { $me } 报上 ID
    .text = 选举连接上的第一句话是发起方的 ID。此后双方的选票都走这条连接。
why-vote-unused = { $me } 用不上这张选票
    .text = 它此刻没有在计票，所以 { $from } 的选票不起作用。
why-ping = { $me } 收到 { $from } 的 PING
    .text = Leader 每半个 tick 发一次 PING，Learner 随即回应。双方由此知道对方还活着。
why-second-ack = { $from } 确认已开始服务
    .text = Learner 收到 UPTODATE 后会再发一个 ACK。{ $me } 不需要计数。
why-late-ack = { $from } 对 { $zxid } 的 ACK 已用不上
    .text = 过半就够了：{ $me } 已经提交了它。
why-revalidate = { $me } 与 { $from } 核对会话
    .text = 客户端重连时，新的服务器会向 Leader 询问会话是否还有效。
why-sync-answered = { $from } 回应客户端的 sync
    .text = { $from } 在它之前发起的提案都已提交，{ $me } 上的下一次读就能看到。
why-packet-waits = { $me } 收到 { $packet }
    .text = 此刻还不需要做决定：{ $me } 等到所需的条件具备后再处理。
why-gap = { $me } 有 { $lost } 步没有显示
    .text = 为了不拖慢自己，也不必永远保存，服务器会在跟踪记录里略去一些步骤。它的数据不受影响。
why-violation = 不变量被破坏：“{ $invariant }”
    .text = 模拟器在运行中检查这一点。{ $detail }
why-mark = 没有别的事发生
    .text = 此刻没有服务器做出决定。

## 客户端

why-client-connected = { $client } 连上了 { $me }
    .text = { $resumed ->
        [yes] 它的会话依然有效：会话属于整个集群，而不是某一台服务器。
       *[no] 它得到一个新会话。创建会话本身就是一个事务，有自己的 zxid。
    }
why-client-lost = { $client } 的连接断开
    .text = { $unanswered ->
        [0] 会话在超时之前一直有效，所以仍在运行的客户端可以重连并继续使用它。
       *[other] 它还有 { $unanswered } 个请求没得到回答，**无法知道是否已经生效**。
    }
why-client-expired = { $client } 的会话已过期
    .text = 集群没有及时收到它的消息。它的临时节点和 watch 都已消失。
why-client-sent = { $client } 发送“{ $request }”
    .text = 请求发往 { $me }。读请求由每台服务器用自己的数据树回答，写请求则只有 Leader 才能发起提案。
why-client-succeeded = { $client } 得知“{ $request }”成功
    .text = 连接在 { $me } 上，所以由它回答；此时它已应用到 `{ $zxid }`。
why-client-answered = { $client } 得到“{ $result }”
    .text = 这是 { $me } 对 `{ $request }` 的回答，来自它自己在 `{ $zxid }` 时刻的数据树。
why-client-refused = { $client } 得到错误 { $result }
    .text = 这是 { $me } 在 `{ $zxid }` 时刻对 `{ $request }` 的回答。{ $result ->
        [NewConfigNoQuorum] 新列表中与 Leader 保持同步的投票者太少，这次变更永远无法提交。
        [ReconfigInProgress] 另一次成员变更尚未提交，而同一时间只能进行一次。
        [ReconfigDisabled] 只有设置了 `reconfigEnabled`，才能变更成员。
       *[other] {""}
    }
why-client-notified = { $client } 的 watch 触发
    .text = { $me } 报告 `{ $path }` 发生了 `{ $change }`；客户端总是先收到事件，再读到新状态。

## 故障

why-crash = 进程退出，套接字随之关闭，其他服务器会立刻察觉。{ $id } 的日志和 epoch 在磁盘上，得以保留；选举轮次则被遗忘。
why-power-loss = { $id } 还没同步到磁盘的内容没有保障：可能丢失或残缺，见“磁盘”页。没有套接字被关闭，其他服务器只能靠超时发现。
why-pause = { $id } 卡住了，就像一次很长的垃圾回收。它的套接字还开着，其他服务器只能靠超时发现。
why-resume = { $id } 从停下的地方继续，仍然相信之前的一切，直到消息和定时器告诉它情况变了。
why-wipe = { $id } 忘掉了历史，**也忘掉了承诺**。ZAB 假定磁盘不会丢数据，所以如果在 Leader 为它补齐数据之前就把它计入，已确认的写入可能丢失。
why-damage = { $id } 停止运行，磁盘改动了它存下的某些内容。只有读到那一部分，它才会发现。
why-myid = { $id } 因这次修改而停止，下次启动时会读取 `myid`。服务器只凭这个文件知道自己是谁。卡片和箭头标的仍是机器，而选票里写的是 ID。
why-members = { $id } 因这次修改而停止，下次启动时会读取 `zoo.cfg`。不论别人的列表如何，它都按自己的列表计算是否过半。
why-fill-disk = 在 { $id } 下一次写盘之前什么也不会发生。届时它会退出，因为保存不了的东西就不能确认。
why-unresolved = 对 { $id } 的每个新连接都会立刻失败。已有的连接不受影响，{ $id } 也仍然可以连接别人。
why-lossy = 丢失的数据报不会再来。TCP 则会在 200 ms 后重发每个丢失的包，之后每次等待加倍。所以在 TCP 上，服务器看不到丢包，只看到长短不一的沉默。
exit-myid-missing = { $me } 拒绝启动
    .text = 它的数据目录里没有 `myid`，所以它不知道自己是哪台服务器。
exit-myid-unlisted = { $me } 拒绝启动
    .text = 它的 `myid` 里的 ID 不在它自己的成员列表中。
exit-disk-full = { $me } 退出
    .text = 磁盘已满，一次写入失败了。保存不了承诺的服务器就不能做出任何承诺。
why-slow-disk = 凡是必须先持久化的事，现在都要等 { $id } 的磁盘：承诺、ACK 和同步。
why-cut = 消息过不去，但连接并没有关闭：超时之前，只有一片沉默。
why-delay = 每条消息多花 { $delay }，顺序不变。
why-reset = 连接被关闭，上面的消息丢失。两端都会立刻察觉。
why-partition = 消息只能在组内传递，不能跨组。只有包含过半投票者的那一组才可能有正常工作的 Leader。
why-mended = 被耽搁的消息重新流动。处于 LOOKING 的服务器会加入正常工作的 Leader；如果没有，选举就继续进行。

## 从外部看到的

cause-observed = 从外部观察 { $me }
cause-source-lost = 本页面
why-source-lost = 数据来源失联
    .text = 在它恢复应答之前，对服务器的情况一无所知。页面会不断重连。
why-observed-state = { $me } 处于 { $state }
    .text = 它只透露这么多：不报告自己的步骤，也不报告理由。
why-observed = 来自 { $me } 的迹象
    .text = 这是从外部看到的，其中不包含任何决定。

## 旧的选举算法

why-older-started = { $me } 投票给自己
    .text = { $me } 带着自己最新的事务 ID `{ $zxid }` 推举自己。在这种旧的选举里，选票没有 epoch，并且通过 UDP 传送。
why-rank-zxid-alone = { $leader } 的 zxid 更大。这里不比较 epoch。
why-older-kept = { $me } 仍然投给 { $leader }
    .text = { $reason }{ $me } 把 { $from } 的选票放进投票箱，并回复确认。
why-older-newer-round = { $me } 进入第 { $round } 轮，投给 { $leader }
    .text = { $me } 采用更新的轮次并清空投票箱，但保留自己当前持有的选票。{ $reason }
why-ignored-older-round = { $me } 不统计过期的选票
    .text = { $from } 的选票来自更早的轮次。与 Fast Leader Election 不同，这种算法不会用自己的选票回复。
why-poll-answered = { $me } 得知 { $from } 支持 { $leader }
    .text = { $me } 记下这个回答，其 zxid 为 `{ $zxid }`。它一次只问一个投票者，全部问完才计票。
why-poll-unanswered = { $me } 不再等 { $peer } 的回答
    .text = { $wait } 内没有收到回答。每有一个投票者宕机，每次轮询就要多花这么久。
why-poll-counted = { $me } 没有数出多数，改投 { $leader }
    .text = 得票最多的候选者有 { $have } 票，需要 { $need } 票。{ $me } 先按 zxid、再按 ID 采纳听到的最优选票。**它不通知任何人**，{ $wait } 后再次轮询。
why-poll-won = { $me } 数出 { $leader } 获得多数
    .text = **有 { $have } 个回答支持 { $leader }**。这里不等待更优的选票。
why-all-voters-heard = { $me } 收到了所有投票者的选票
    .text = 不会再有更优的选票了，所以 { $me } 立即选定 { $leader }。这不需要多数：它的投票箱里有 { $have } 票投给 { $leader }。
why-report-counted = { $me } 得知 { $from } 已选定 { $leader }
    .text = 这样的报告已有 { $have } 份，{ $me } 需要 { $need } 份。{ $enough ->
        [yes] **它直接加入 { $leader }，不检查 { $leader } 是否还在**。
       *[no] 它继续寻找。
    }
why-vote-sent-again = { $me } 再次联系 { $to }
    .text = { $to } 没有回答，而 UDP 不会说明原因。这一次 { $me } 等待 { $wait }。等待确认的时间从 100 ms 增长到 1 s，再到 10 s。
why-challenge-failed = { $me } 丢弃来自 { $from } 的选票
    .text = 这张选票里的数字，不是 { $me } 记得发给 { $from } 的任何一个。
why-datagram-poll = { $me } 回答 { $from } 的询问
    .text = 它说出自己投给谁或跟随谁。询问不会改变被问者的任何状态。
why-datagram-notification = { $me } 确认收到 { $from } 的选票
    .text = 它此刻不计票。如果它已经选定，确认里会带上它的 Leader。
why-datagram-crequest = { $me } 给 { $from } 一个质询值
    .text = { $from } 的下一张选票必须带上这个数字才会被接受。这只能证明发送者能在 { $from } 的地址上收包，仅此而已。
why-datagram-challenge = { $me } 把选票发给 { $from }
    .text = 选票里带着 { $from } 刚给的数字。所以每张选票需要四个数据报。
why-datagram-ack = { $me } 收到 { $from } 的确认
    .text = 那张选票已经送达，{ $me } 不必再发。
why-datagram-unused = { $me } 用不上这个数据报
    .text = 它来得太晚或是重复的，或者 { $me } 还没开始投票。
why-lost = { $from } 发给 { $to } 的数据报丢失了
    .text = 网络丢弃了“{ $what }”。两台服务器都不会知道。如果用 TCP，内核会重发。
why-duplicate = 这条链路上的每个数据报都会到达两次。TCP 会屏蔽这种情况；用 UDP 时服务器必须自己应对。
timer-poll = { $me } 开始新一次轮询
    .text = 一秒过去了。{ $me } 丢掉上次的回答，再依次询问每个投票者。
timer-repeat = { $me } 不再发送一张旧选票
    .text = 三次尝试都没有回答，而那次选举已经结束。
cause-datagram = { $me } 收到来自 { $from } 的数据报
cause-lost = 网络丢弃了一个数据报

## 成员变更

why-outsider-looks = { $me } 询问谁是 Leader
    .text = 没有哪份成员列表给 { $me } 投票权，所以它不能参选。它从投票者那里得知 Leader，然后跟随，但不被计入。
why-joint = **成员变更正在进行，所以 { $me } 需要同时满足两份列表的法定人数**。旧列表中它有 { $old }；新列表中它有 { $new }。{ $enough ->
        [yes] **已达到联合法定人数**。
       *[no] 还不够。
    }
why-members-proposed = { $me } 保存下一份成员列表
    .text = 其中的投票者是 { $voters }。在这次变更提交之前，{ $me } 统计的每个法定人数都必须**同时是旧列表和新列表的法定人数**，即使崩溃重启也是如此。
why-standing = { $standing ->
        [voter] { $me } 是其中之一。
        [observer] { $me } 是 Observer。
       *[outside] { $me } 不是成员。它可以跟随，但不会被计入。
    }
why-members-activated = { $me } 启用新的成员列表
    .text = 两份列表的法定人数都有了这次变更，旧列表不再起作用。现在的投票者是 { $voters }。{ $standing }
why-members-learnt = { $me } 得知有更新的成员列表
    .text = 每张选票都带着发送者已提交的列表，而 { $from } 的更新。其中的投票者是 { $voters }。{ $standing }
why-members-dropped = { $me } 放弃一次失败的变更
    .text = 它曾保存过一份包含 { $voters } 的列表。新 Leader 没有这份列表，所以它从未提交。
why-handed-over = { $own ->
        [yes] { $me } 接任 Leader
       *[no] { $me } 转向 { $leader }
    }
    .text = 旧 Leader 在新列表里没有投票权，它在 COMMITANDACTIVATE 中指定了 { $leader }。**这里没有选举**，但和任何新 Leader 一样，接下来仍要经过发现和同步。
why-dropped-other-members = { $me } 拒绝 { $learner }
    .text = { $learner } 的成员列表是另一个版本。它下一次选举中收到的选票会带来最新的列表。
why-abdicated-not-a-voter = { $me } 卸任
    .text = 它完成了上一任 Leader 发起的成员变更，而新列表没有给它投票权。
why-abandoned-leader-removed = { $me } 离开 { $leader }
    .text = 新的成员列表没有给 { $leader } 投票权，所以必须另有 Leader。
why-abandoned-role-changed = { $me } 以新角色重新连接
    .text = { $is_observer ->
        [yes] 它现在是 Observer。
       *[no] 它不再是 Observer。
    }Leader 发给 Observer 和 Follower 的包不同，所以 { $me } 离开 { $leader } 后重新加入。
