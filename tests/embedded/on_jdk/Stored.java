import java.io.*;
import java.nio.*;
import java.nio.channels.*;
import java.nio.file.*;
import java.nio.file.attribute.*;
import java.security.MessageDigest;
import java.util.*;
import java.util.zip.*;
import javax.crypto.Cipher;

/** Files, archives, digests and serialisation, in a folder that the argument names. */
public class Stored {
    record Save(String name, int[] cells, Map<String, List<Long>> marks) implements Serializable {}

    public static void main(String[] arguments) throws Exception {
        Path folder = Files.createTempDirectory(Path.of(arguments[0]), "work");
        Path text = Files.writeString(Files.createDirectories(folder.resolve("a/b")).resolve("notes.txt"), "tick\ntock\n");
        try (Writer more = new FileWriter(text.toFile(), true)) {
            more.write("end\n");
        }
        try (RandomAccessFile file = new RandomAccessFile(text.toFile(), "rw")) {
            file.seek(1);
            file.write('a');
            System.out.println(file.readLine() + " " + file.length() + " " + Files.readAllLines(text));
        }
        try (FileChannel channel = FileChannel.open(text)) {
            ByteBuffer bytes = ByteBuffer.allocateDirect(4).order(ByteOrder.LITTLE_ENDIAN);
            System.out.println(channel.read(bytes, 5) + " " + bytes.getInt(0) + " " + bytes.isDirect());
        }
        // Windows deletes no file that is mapped, and opens no folder.
        if (!System.getProperty("os.name").startsWith("Windows")) {
            try (FileChannel channel = FileChannel.open(text); FileChannel parent = FileChannel.open(folder)) {
                parent.force(true);
                System.out.println(channel.map(FileChannel.MapMode.READ_ONLY, 1, 8).getLong());
            }
            Files.setPosixFilePermissions(text, PosixFilePermissions.fromString("rw-r-----"));
            text.toFile().setExecutable(true);
            System.out.println(new TreeSet<>(Files.getPosixFilePermissions(text)) + " " + Files.isExecutable(text) + " " + (Files.getOwner(text) != null));
        }
        try (FileChannel channel = FileChannel.open(text, StandardOpenOption.WRITE); FileLock lock = channel.tryLock()) {
            System.out.println(lock.isValid() + " " + Files.getFileAttributeView(text, DosFileAttributeView.class).readAttributes().isReadOnly());
        }
        // More than a guest may have open, and none is closed.
        for (int i = 0; i < 600; i++) new FileInputStream(text.toFile()).read();
        for (String algorithm : List.of("MD5", "SHA-1", "SHA-256", "SHA-512", "SHA3-256")) {
            System.out.println(HexFormat.of().formatHex(MessageDigest.getInstance(algorithm).digest(Files.readAllBytes(text))));
        }

        Cipher cipher = Cipher.getInstance("AES/ECB/NoPadding");
        cipher.init(Cipher.ENCRYPT_MODE, new javax.crypto.spec.SecretKeySpec(new byte[32], "AES"));
        System.out.println(HexFormat.of().formatHex(cipher.doFinal(new byte[16])));

        Map<String, List<Long>> marks = new TreeMap<>((Comparator<String> & Serializable) (a, b) -> b.compareTo(a) * arguments.length);
        marks.putAll(Map.of("m", new ArrayList<>(List.of(3L)), "n", List.of()));
        Path packed = folder.resolve("save.gz"), archive = folder.resolve("all.zip");
        try (ObjectOutputStream out = new ObjectOutputStream(new GZIPOutputStream(Files.newOutputStream(packed)))) {
            out.writeObject(new Save("one", new int[] {1, 2}, marks));
            out.writeObject(EnumSet.of(Thread.State.NEW));
        }
        try (ObjectInputStream in = new ObjectInputStream(new GZIPInputStream(new FileInputStream(packed.toFile())))) {
            Save save = (Save) in.readObject();
            System.out.println(save.name() + Arrays.toString(save.cells()) + save.marks() + in.readObject());
        }
        for (Object own : List.of(new StringBuilder("tick"), new StringBuffer("tock"), String.class, Class.class, String.CASE_INSENSITIVE_ORDER,
                new java.util.concurrent.atomic.AtomicLongArray(1))) {
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            new ObjectOutputStream(bytes).writeObject(own);
            Object copy = new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();
            System.out.println(HexFormat.of().formatHex(bytes.toByteArray()) + " " + (copy == own ? "same" : copy));
        }
        System.out.println(Files.probeContentType(text) + " " + (text.toFile().getUsableSpace() > 0) + " " + (Files.getFileStore(text).getTotalSpace() > 0));
        try (ZipOutputStream out = new ZipOutputStream(Files.newOutputStream(archive))) {
            out.putNextEntry(new ZipEntry("in/notes.txt"));
            Files.copy(text, out);
        }
        try (ZipFile zip = new ZipFile(archive.toFile())) {
            ZipEntry entry = zip.getEntry("in/notes.txt");
            System.out.println(entry.getCrc() + " " + new String(zip.getInputStream(entry).readAllBytes()));
        }

        Files.move(packed, folder.resolve("a/moved"));
        try (var walk = Files.walk(folder)) {
            System.out.println(walk.map(path -> folder.relativize(path).toString().replace('\\', '/')).sorted().toList());
        }
        for (Path path : List.of(folder.resolve("a"), packed)) {
            try {
                Files.delete(path);
            } catch (IOException e) {
                System.out.println(e.getClass());
            }
        }
    }
}
