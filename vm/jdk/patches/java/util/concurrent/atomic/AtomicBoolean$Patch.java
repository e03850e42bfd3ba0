package java.util.concurrent.atomic;

import java.io.*;

/** Is serialised as the JDK's is, which holds a number. */
final class AtomicBoolean$Patch {
    private static final ObjectStreamField[] serialPersistentFields = {new ObjectStreamField("value", int.class)};

    private boolean value;

    private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException { value = in.readFields().get("value", 0) != 0; }

    private void writeObject(ObjectOutputStream out) throws IOException {
        out.putFields().put("value", value ? 1 : 0);
        out.writeFields();
    }
}
