package java.lang;

import java.util.Objects;

public final class StackTraceElement implements java.io.Serializable {
    private final String className;
    private final String methodName;
    private final String fileName;
    private final int line;

    public StackTraceElement(String className, String methodName, String fileName, int line) {
        this.className = Objects.requireNonNull(className, "Declaring class is null");
        this.methodName = Objects.requireNonNull(methodName, "Method name is null");
        this.fileName = fileName;
        this.line = line;
    }

    public String getClassName() { return className; }
    public String getMethodName() { return methodName; }
    public String getFileName() { return fileName; }
    public int getLineNumber() { return line; }
    public boolean isNativeMethod() { return line == -2; }
    public int hashCode() { return Objects.hash(className, methodName, fileName, line); }

    public boolean equals(Object other) {
        return other instanceof StackTraceElement frame && line == frame.line && className.equals(frame.className)
                && methodName.equals(frame.methodName) && Objects.equals(fileName, frame.fileName);
    }

    public String toString() {
        String place = isNativeMethod() ? "Native Method" : fileName == null ? "Unknown Source" : line < 0 ? fileName : fileName + ":" + line;
        return className + "." + methodName + "(" + place + ")";
    }
}
