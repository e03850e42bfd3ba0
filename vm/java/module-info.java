/** Lets javac compile the library in place of the JDK's. The VM itself has no modules. */
module java.base {}
