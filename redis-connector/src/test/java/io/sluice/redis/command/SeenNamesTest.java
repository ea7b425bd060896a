package io.sluice.redis.command;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.redis.client.Bytes;
import java.util.HashSet;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;

class SeenNamesTest {
  @Test
  void agreesWithASetOnEmptyShortAndHugeNames() {
    Random random = new Random(1);
    SeenNames seen = new SeenNames();
    Set<Bytes> model = new HashSet<>();
    for (int i = 0; i < 600_000; i++) {
      // Few seeds, so that names recur, and enough of them for equal hashes.
      Random seeded = new Random(random.nextInt(400_000));
      byte[] name = new byte[seeded.nextInt(20_000) == 0 ? 70_000 : seeded.nextInt(12)];
      seeded.nextBytes(name);
      assertThat(seen.add(name)).isEqualTo(model.add(new Bytes(name)));
    }
    assertThat(model).allMatch(name -> !seen.add(name.array()));
  }
}
