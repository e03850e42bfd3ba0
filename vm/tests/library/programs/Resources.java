import java.util.Collections;

/** Finds its own class file in each way. */
public class Resources {
    public static void main(String[] args) throws Exception {
        ClassLoader loader = Resources.class.getClassLoader();
        System.out.println(Resources.class.getResource("/Resources.class").openStream().readAllBytes().length);
        System.out.println(Resources.class.getResource("Resources.class").equals(loader.getResource("Resources.class")));
        System.out.println(Resources.class.getResource("absent") + " " + loader.getResource("absent"));
        for (String name : new String[] {"Resources.class", "absent"}) {
            System.out.println(Collections.list(loader.getResources(name)).size());
        }
    }
}
