package io.sluice.redis.source;

import io.sluice.redis.client.Arguments;
import io.sluice.redis.client.ErrorReply;
import io.sluice.redis.client.RedisLink;
import io.sluice.redis.client.Replies;
import io.sluice.redis.client.Request;
import io.sluice.redis.command.Entry;
import io.sluice.redis.command.StreamId;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Reads a stream as one consumer of a group. The position is the last entry that was emitted: the
 * consumer's pending entries after it are read first, and those up to it are what a checkpoint
 * acknowledges.
 */
final class GroupCursor implements Cursor.Committing {
  private static final int ACKNOWLEDGED_AT_ONCE = 2000;

  private final byte[] key;
  private final String group;
  private final String consumer;
  private final ConsumerName name;
  private final PageSize pageSize;
  private final RedisLink link;
  private final DataLoss loss;

  /** Where the group starts, if it has to be made. */
  private final StreamId groupStart;

  private StreamPosition position;
  private boolean joined;
  private boolean caughtUp;

  GroupCursor(
      StreamPosition start,
      String group,
      String consumer,
      PageSize pageSize,
      RedisLink link,
      DataLoss loss) {
    key = start.key;
    groupStart = start.last;
    position =
        start.passed == StreamPosition.IN_GROUP
            ? start
            : start.at(StreamId.ZERO, StreamPosition.IN_GROUP);
    this.group = group;
    this.consumer = consumer;
    name = new ConsumerName(key, group, consumer);
    this.pageSize = pageSize;
    this.link = link;
    this.loss = loss;
  }

  @Override
  public CompletableFuture<Page> fetch() {
    if (!joined) {
      return join();
    }
    return caughtUp ? readNew() : readPending();
  }

  private CompletableFuture<Page> join() {
    StreamId start = position.last.isAfter(groupStart) ? position.last : groupStart;
    Arguments create = Arguments.of("XGROUP", "CREATE").add(key).add(group).add(start.toString());
    return call(create.add("MKSTREAM"))
        .thenCompose(
            reply -> {
              if (reply instanceof ErrorReply && !((ErrorReply) reply).is("BUSYGROUP")) {
                return CompletableFuture.completedFuture(position.failed((ErrorReply) reply));
              }
              joined = true;
              caughtUp = false;
              return call(name.claim())
                  .thenCompose(ok -> checkRestoredPosition())
                  .thenCompose(ok -> fetch());
            });
  }

  /** A group cannot be wound back to an older savepoint: what a later run acknowledged is gone. */
  private CompletableFuture<Void> checkRestoredPosition() {
    if (position.last.equals(StreamId.ZERO)) {
      return CompletableFuture.completedFuture(null);
    }
    int slot = link.slot(key);
    String after = "(" + position.last;
    return link.send(
            List.of(
                new Request(slot, StreamInfo.request(key, 1)),
                new Request(
                    slot, Arguments.of("XRANGE").add(key).add(after).add("+").add("COUNT").add(1)),
                new Request(slot, listPending(after, "+", 1))))
        .thenAccept(
            replies -> {
              if (Arrays.stream(replies).anyMatch(ErrorReply.class::isInstance)) {
                return;
              }
              StreamInfo info = StreamInfo.of(key, replies[0]);
              StreamId next = firstId(replies[1]);
              StreamId pending = firstId(replies[2]);
              if (next != null
                  && info.isAloneIn(group, consumer)
                  && !next.isAfter(info.lastDeliveredTo(group))
                  && (pending == null || pending.isAfter(next))) {
                loss.certain(
                    key,
                    "the group '"
                        + group
                        + "' has acknowledged entries from "
                        + next
                        + " on that the restored state has not read");
              }
            });
  }

  private static @Nullable StreamId firstId(Object entries) {
    Object[] all = Replies.array(entries);
    return all.length == 0 ? null : StreamId.parse(Replies.text(Replies.array(all[0])[0]));
  }

  private CompletableFuture<Page> rejoin() {
    loss.possible(key, "the stream or its group is gone, so the group is made again");
    joined = false;
    return fetch();
  }

  private CompletableFuture<Page> readPending() {
    return call(read(position.last.toString()))
        .thenCompose(
            reply -> {
              if (reply instanceof ErrorReply) {
                return rejoin();
              }
              List<Entry> entries = entriesOf(reply);
              caughtUp = entries.isEmpty();
              return caughtUp ? readNew() : CompletableFuture.completedFuture(pending(entries));
            });
  }

  /** A pending entry that was trimmed comes back without fields. */
  private Page pending(List<Entry> entries) {
    List<Entry> kept = new ArrayList<>(entries);
    if (kept.removeIf(entry -> entry.fields().isEmpty())) {
      loss.certain(
          key, (entries.size() - kept.size()) + " pending entries were trimmed before being read");
    }
    Page page = position.page(kept);
    position = position.after(entries);
    return kept.isEmpty() ? Page.empty(Page.Then.MORE, position.toBytes()) : page;
  }

  private CompletableFuture<Page> readNew() {
    int slot = link.slot(key);
    return link.send(
            List.of(
                new Request(slot, StreamInfo.request(key, 1)),
                new Request(slot, read(">")),
                new Request(slot, name.askHolder())))
        .thenCompose(
            replies -> {
              if (replies[0] instanceof ErrorReply || replies[1] instanceof ErrorReply) {
                return rejoin();
              }
              if (name.hasLapsed(replies[2])) {
                return call(name.claim())
                    .thenCompose(ok -> unlessAlreadyRead(replies[0], replies[1]));
              }
              return unlessAlreadyRead(replies[0], replies[1]);
            });
  }

  private CompletableFuture<Page> unlessAlreadyRead(Object stream, Object read) {
    List<Entry> entries = entriesOf(read);
    if (!entries.isEmpty()) {
      StreamInfo info = StreamInfo.of(key, stream);
      info.checkGroupMissedNothing(group, loss);
      if (isRead(entries.get(0))) {
        // A failover set the group back. Among several consumers, nobody knows who had
        // what.
        if (info.isAloneIn(group, consumer)) {
          return readPending();
        }
        loss.possible(key, "the group has been set back, so entries may repeat");
      }
    }
    return unlessSomeWereLost(entries);
  }

  private boolean isRead(Entry entry) {
    return !StreamId.of(entry).isAfter(position.last);
  }

  /** A read whose reply was lost has made entries pending that come before these. */
  private CompletableFuture<Page> unlessSomeWereLost(List<Entry> entries) {
    String upTo = entries.isEmpty() ? "+" : "(" + entries.get(0).nameText();
    return call(listPending("(" + position.last, upTo, 1))
        .thenCompose(
            reply -> {
              if (reply instanceof ErrorReply || Replies.array(reply).length > 0) {
                return readPending();
              }
              Page page = position.page(entries);
              position = position.after(entries);
              pageSize.adapt(entries.size(), entries);
              return CompletableFuture.completedFuture(page);
            });
  }

  @Override
  public boolean commit(byte[] covered) throws InterruptedException {
    StreamPosition upTo = StreamPosition.of(covered);
    while (upTo.passed == StreamPosition.IN_GROUP) {
      Object reply =
          RedisLink.await(call(listPending("-", upTo.last.toString(), ACKNOWLEDGED_AT_ONCE)));
      if (reply instanceof ErrorReply || Replies.array(reply).length == 0) {
        break;
      }
      Arguments acknowledge = Arguments.of("XACK").add(key).add(group);
      for (Object entry : Replies.array(reply)) {
        acknowledge.add(Replies.bytes(Replies.array(entry)[0]));
      }
      RedisLink.await(call(acknowledge));
    }
    return true;
  }

  private Arguments read(String after) {
    Arguments read = Arguments.of("XREADGROUP", "GROUP", group, consumer, "COUNT");
    return read.add(pageSize.get()).add("STREAMS").add(key).add(after);
  }

  private Arguments listPending(String from, String to, int count) {
    return Arguments.of("XPENDING").add(key).add(group).add(from).add(to).add(count).add(consumer);
  }

  private List<Entry> entriesOf(Object reply) {
    Object[] streams = Replies.array(reply);
    return streams.length == 0 ? List.of() : StreamInfo.entries(key, Replies.array(streams[0])[1]);
  }

  private CompletableFuture<Object> call(Arguments command) {
    return link.call(link.slot(key), command);
  }
}
