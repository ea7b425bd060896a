package io.sluice.redis.command;

import static org.apache.flink.util.Preconditions.checkArgument;

import io.sluice.redis.client.Bytes;
import io.sluice.redis.client.RedisDataException;
import io.sluice.redis.command.Command.Effect;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A command with the settings that change what a row does. Immutable. */
public final class WritePlan implements Serializable {
  private static final long serialVersionUID = 1L;

  /** The condition of a write. */
  public enum IfAbsent {
    /** No condition. */
    OFF,
    /** The key must be absent, for a hash too. */
    KEY,
    /** The entry must be absent: a string's key, or a hash's field. */
    ENTRY
  }

  /** The kind of range that follows each ZADD with a removal. */
  public enum TrimBy {
    SCORE,
    LEX,
    RANK;

    /**
     * Checks one end of an inclusive range, and spells it as Redis wants.
     *
     * @throws RedisDataException if it is unfit
     */
    public byte[] bound(byte[] text) {
      if (this == LEX) {
        return Bytes.concat(Bytes.utf8("["), text);
      }
      try {
        return this == SCORE ? NumberText.score(text) : Bytes.digits(NumberText.parseLong(text));
      } catch (NumberFormatException | ArithmeticException e) {
        throw new RedisDataException("the rank " + Bytes.quote(text) + " is not an integer", e);
      }
    }
  }

  final Command command;
  final Expiry expiry;
  final IfAbsent ifAbsent;
  private final long maxLength;
  private final @Nullable TrimBy trimBy;

  /**
   * Checks that the settings fit the command.
   *
   * @param maxLength the cap on a list, stream or sorted set, or 0
   */
  public WritePlan(
      Command command, Expiry expiry, IfAbsent ifAbsent, long maxLength, @Nullable TrimBy trimBy) {
    Structure structure = command.structure();
    checkArgument(command.writes(), "'%s' only reads. Name a command that writes.", command);
    checkArgument(
        ifAbsent == IfAbsent.OFF || command.takesCondition(),
        "Only 'set', 'hset' and 'hmset' can write what is absent, not '%s'.",
        command);
    checkArgument(
        maxLength == 0
            || structure == Structure.LIST
            || structure == Structure.STREAM
            || structure == Structure.SORTED_SET,
        "'sink.max-length' caps a list, stream or sorted set, which '%s' does not write. Remove it.",
        command);
    checkArgument(
        !expiry.ofField || structure == Structure.HASH,
        "'ttl.scope'='field' needs a hash, which '%s' does not write. Remove it.",
        command);
    this.command = command;
    this.expiry = expiry;
    this.ifAbsent = ifAbsent;
    this.maxLength = maxLength;
    this.trimBy = trimBy;
  }

  public Command command() {
    return command;
  }

  /** The command that sets this plan's expiries; empty if it sets none. */
  public String expiryVerb() {
    if (!expiry.mayExpire() || command.structure() == Structure.CHANNEL) {
      return "";
    }
    return expiry.ofField ? "HPEXPIRE" : "PEXPIRE";
  }

  /** Whether adding one member may remove another. */
  public boolean trimsScores() {
    return command.structure() == Structure.SORTED_SET && (maxLength > 0 || trimBy != null);
  }

  /** An empty buffer for one key. */
  public KeyWrites newWrites() {
    if (trimsScores() || (ifAbsent != IfAbsent.OFF && command.structure() == Structure.HASH)) {
      return new UnmergedWrites(this);
    }
    return expiry.ofField ? new FieldwiseWrites(this) : newMerged();
  }

  MergedWrites newMerged() {
    switch (command.effect()) {
      case ADD:
        return new CounterWrites(this);
      case APPEND:
        return new AppendWrites(this);
      default:
        return command.structure() == Structure.STRING
            ? new StringWrite(this)
            : new EntryWrites(this);
    }
  }

  /** Whether the row takes its entry away. */
  boolean removes(Change change) {
    return command.effect() == Effect.REMOVE || change.kind != Change.Kind.PUT;
  }

  /** The trims and the expiry that follow writes, the last of which was this one. */
  List<Step> finishers(Change last, long ttl, List<byte[]> fields) {
    if (ttl == Expiry.NONE && maxLength == 0 && trimBy == null) {
      return List.of();
    }
    List<Step> steps = new ArrayList<>(2);
    if (trimBy != null && last.trimMin != null && last.trimMax != null) {
      steps.add(Step.of("ZREMRANGEBY" + trimBy, last.trimMin, last.trimMax));
    }
    if (maxLength > 0) {
      steps.add(cap());
    }
    if (ttl != Expiry.NONE && command.structure() != Structure.CHANNEL) {
      steps.add(expiry.step(ttl, fields));
    }
    return steps;
  }

  private Step cap() {
    switch (command.structure()) {
      case STREAM:
        return Step.of("XTRIM", Bytes.utf8("MAXLEN"), Bytes.digits(maxLength));
      case SORTED_SET:
        return Step.of("ZREMRANGEBYRANK", Bytes.digits(0), Bytes.digits(-maxLength - 1));
      default:
        return command.verb().startsWith("L")
            ? Step.of("LTRIM", Bytes.digits(0), Bytes.digits(maxLength - 1))
            : Step.of("LTRIM", Bytes.digits(-maxLength), Bytes.digits(-1));
    }
  }
}
