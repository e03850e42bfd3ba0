package java.lang;

public final class Void {
    public static final Class<Void> TYPE = Class.primitiveType("void");

    private Void() {}
}
