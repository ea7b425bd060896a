package io.sluice.redis.table;

import io.sluice.redis.lookup.Compactor;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.apache.flink.core.memory.MemorySegmentFactory;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.data.binary.BinarySegmentUtils;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.apache.flink.table.types.logical.RowType;

/**
 * Packs rows for a cache. A decoded string is five objects, which fill the heap and make each hit
 * wait for memory; a packed row is one array.
 */
final class RowPacker implements Compactor<RowData> {
  private static final long serialVersionUID = 1L;

  /** The usual result, one row, of which only the bytes are kept. */
  private static final class OneRow extends AbstractList<RowData> {
    private final byte[] bytes;
    private final int arity;

    OneRow(BinaryRowData row) {
      bytes =
          BinarySegmentUtils.copyToBytes(row.getSegments(), row.getOffset(), row.getSizeInBytes());
      arity = row.getArity();
    }

    @Override
    public RowData get(int index) {
      BinaryRowData row = new BinaryRowData(arity);
      row.pointTo(MemorySegmentFactory.wrap(bytes), 0, bytes.length);
      return row;
    }

    @Override
    public int size() {
      return 1;
    }
  }

  private final RowDataSerializer serializer;

  RowPacker(RowType row) {
    serializer = new RowDataSerializer(row);
  }

  @Override
  public List<RowData> compact(Collection<RowData> rows) {
    if (rows.size() == 1) {
      return new OneRow(serializer.toBinaryRow(rows.iterator().next()));
    }
    List<RowData> packed = new ArrayList<>(rows.size());
    rows.forEach(row -> packed.add(serializer.toBinaryRow(row).copy()));
    return List.copyOf(packed);
  }
}
