import support.Log;

/** Prints one line for each program. Arguments: "oracle" or "rewritten", then the programs' packages. */
public class Driver {
    public static void main(String[] arguments) {
        for (int i = 1; i < arguments.length; i++) {
            System.out.println(Log.record(arguments[i], arguments[0].equals("oracle"), Tick::handOff));
        }
    }
}
