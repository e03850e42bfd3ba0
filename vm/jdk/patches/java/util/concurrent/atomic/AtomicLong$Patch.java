package java.util.concurrent.atomic;

final class AtomicLong$Patch {
    static final boolean VM_SUPPORTS_LONG_CAS = true;
}
