package io.sluice.redis.source;

import io.sluice.redis.client.Arguments;
import io.sluice.redis.client.ErrorReply;
import io.sluice.redis.client.RedisLink;
import io.sluice.redis.client.Replies;
import io.sluice.redis.client.Request;
import io.sluice.redis.client.Script;
import io.sluice.redis.command.Entry;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;

/** One reader's hand: see {@code pop.lua}. */
final class PopCursor implements Cursor.Committing {
  private static final Script SCRIPT = new Script(Script.resource(PopCursor.class, "pop.lua"));

  /** The number of the next item, in one numbering of a hand. */
  private static final class Position {
    final String id;
    final long index;
    final boolean isEnd;

    Position(String id, long index, boolean isEnd) {
      this.id = id;
      this.index = index;
      this.isEnd = isEnd;
    }

    static Position of(byte[] bytes) {
      return StateFormat.read(
          bytes, in -> new Position(in.readUTF(), in.readLong(), in.readBoolean()));
    }

    byte[] toBytes() {
      return StateFormat.write(
          out -> {
            out.writeUTF(id);
            out.writeLong(index);
            out.writeBoolean(isEnd);
          });
    }
  }

  static final byte[] START = new Position("", 0, false).toBytes();

  private final PopFeed feed;
  private final RedisLink link;
  private final DataLoss loss;
  private final byte[] hand;
  private final byte[] state;
  private final PageSize pageSize;

  /** Whether it only empties a hand that an earlier run left. */
  private final boolean isLeftover;

  private Position next;
  private long epoch;

  /** Empty until the hand is claimed. */
  private volatile String token = "";

  PopCursor(PopFeed feed, int reader, byte[] position, RedisLink link, DataLoss loss) {
    this.feed = feed;
    this.link = link;
    this.loss = loss;
    hand = feed.keyOf("hand", reader);
    state = feed.keyOf("hand-state", reader);
    pageSize = new PageSize(feed.fetchRows);
    isLeftover = reader >= feed.readers;
    next = Position.of(position);
  }

  @Override
  public CompletableFuture<Page> fetch() {
    if (token.isEmpty()) {
      return claim(UUID.randomUUID().toString(), 0, false);
    }
    Arguments fetch = action("fetch", token).add(next.index).add(pageSize.get());
    return run(fetch.add(isLeftover ? "" : feed.command.verb()))
        .thenCompose(
            reply ->
                reply instanceof Long
                    ? regain((Long) reply)
                    : CompletableFuture.completedFuture(page(reply)));
  }

  private CompletableFuture<Page> claim(String fresh, long expectedEpoch, boolean renumber) {
    return run(action("claim", fresh).add(expectedEpoch).add(renumber ? 1 : 0))
        .thenCompose(
            reply -> {
              if (reply instanceof Long) {
                return claim(fresh, (Long) reply, renumber);
              }
              Object[] claimed = Replies.array(reply);
              String id = Replies.text(claimed[0]);
              if (!next.id.equals(id) && next.id.equals(Replies.text(claimed[3]))) {
                // Only the pops that Redis lost are read again.
                next = new Position(id, Math.min(next.index, Replies.number(claimed[4])), false);
              }
              resume(id, Replies.number(claimed[1]));
              epoch = Replies.number(claimed[2]);
              token = fresh;
              return fetch();
            });
  }

  private void resume(String id, long base) {
    if (next.id.equals(id) && next.index < base) {
      loss.certain(
          feed.key,
          String.format(
              "a later run as '%s' has consumed %d items that the restored state has not read",
              feed.consumer, base - next.index));
    }
    if (!next.id.equals(id) || next.index < base) {
      next = new Position(id, base, false);
    }
  }

  /** Either another job has the hand, or Redis has lost its latest writes. */
  private CompletableFuture<Page> regain(long foundEpoch) {
    if (foundEpoch > epoch) {
      throw ConsumerName.takenOver(feed.key, feed.consumer);
    }
    loss.possible(feed.key, "Redis has lost its record of recent pops, so items may repeat");
    return claim(UUID.randomUUID().toString(), foundEpoch, true);
  }

  private Page page(Object reply) {
    Position from = next;
    boolean ends = feed.bounded || isLeftover;
    Page.Then whenEmpty = ends ? Page.Then.END : Page.Then.WAIT;
    if (reply instanceof ErrorReply) {
      return Page.failed((ErrorReply) reply, feed.key, whenEmpty, from.toBytes());
    }
    List<Entry> entries = Entry.listOf(feed.key, reply);
    if (entries.isEmpty()) {
      return Page.empty(whenEmpty, new Position(from.id, from.index, ends).toBytes());
    }
    next = new Position(from.id, from.index + entries.size(), false);
    pageSize.adapt(entries.size(), entries);
    return new Page(
        entries,
        Page.Then.MORE,
        emitted -> new Position(from.id, from.index + emitted, false).toBytes());
  }

  @Override
  public boolean commit(byte[] position) throws InterruptedException {
    Position covered = Position.of(position);
    Arguments commit = action("commit", token).add(covered.id).add(covered.index);
    return Replies.number(RedisLink.await(run(commit.add(covered.isEnd ? 1 : 0)))) == 1;
  }

  private Arguments action(String name, String caller) {
    return Arguments.of("3").add(feed.key).add(hand).add(state).add(name).add(caller);
  }

  private CompletableFuture<Object> run(Arguments arguments) {
    return link.send(List.of(new Request(link.slot(feed.key), SCRIPT, arguments)), feed.replicas)
        .thenApply(replies -> replies[0]);
  }
}
