package io.sluice.service.cluster;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.apache.flink.core.fs.FileStatus;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.fs.Path;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A job's folder under its cluster's {@code checkpoint-dir}. Each of its Flink jobs has one within,
 * for checkpoints and savepoints alike. For a remote cluster the service may have no access to it.
 */
public final class StateFolder {
  private static final Logger LOG = LoggerFactory.getLogger(StateFolder.class);

  private final Path folder;

  StateFolder(String checkpointDir, String jobId) {
    boolean plain = new Path(checkpointDir).toUri().getScheme() == null;
    String root =
        plain
            ? "file://" + java.nio.file.Path.of(checkpointDir).toAbsolutePath().normalize()
            : checkpointDir;
    folder = new Path(root, jobId);
  }

  String uri() {
    return folder.toString();
  }

  String uriOf(String flinkJobId) {
    return new Path(folder, flinkJobId).toString();
  }

  /**
   * The newest complete snapshot that a Flink job has left. The last one that the service heard of
   * may be older, and going on from that would repeat committed writes.
   */
  public Optional<Snapshot> newestOf(String flinkJobId) {
    try {
      FileSystem files = folder.getFileSystem();
      List<Snapshot> found = new ArrayList<>();
      for (FileStatus entry :
          requireNonNullElse(files.listStatus(new Path(folder, flinkJobId)), new FileStatus[0])) {
        Path metadata = new Path(entry.getPath(), "_metadata");
        if (files.exists(metadata)) {
          boolean checkpoint = entry.getPath().getName().startsWith("chk-");
          found.add(
              new Snapshot(
                  checkpoint ? Snapshot.SnapshotKind.CHECKPOINT : Snapshot.SnapshotKind.SAVEPOINT,
                  entry.getPath().toString(),
                  Instant.ofEpochMilli(files.getFileStatus(metadata).getModificationTime())));
        }
      }
      return found.stream().max(Comparator.comparing(Snapshot::at));
    } catch (IOException e) {
      LOG.warn("Cannot list {}: {}", folder, e.getMessage());
      return Optional.empty();
    }
  }

  /** Whether the service sees what a Flink job writes. Flink makes the folder as the job starts. */
  public boolean shows(String flinkJobId) {
    try {
      return folder.getFileSystem().exists(new Path(folder, flinkJobId));
    } catch (IOException e) {
      return false;
    }
  }

  /** Where a snapshot lies now: the operator may have moved the folder since it was taken. */
  String locate(Snapshot snapshot) {
    Path taken = new Path(snapshot.path());
    Path moved = new Path(uriOf(taken.getParent().getName()), taken.getName());
    try {
      return folder.getFileSystem().exists(moved) ? moved.toString() : snapshot.path();
    } catch (IOException e) {
      return snapshot.path();
    }
  }

  /** Removes every checkpoint and savepoint of the job. */
  public void delete() {
    try {
      folder.getFileSystem().delete(folder, true);
    } catch (IOException e) {
      LOG.warn("Cannot delete {}: {}", folder, e.getMessage());
    }
  }
}
