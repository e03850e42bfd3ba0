package com.sun.org.apache.xalan.internal.xsltc.trax;

/** A compiled style sheet needs no module of its own, since nothing is hidden from it. */
final class TemplatesImpl$Patch {
    private Module createModule(java.lang.module.ModuleDescriptor descriptor, ClassLoader loader) { return loader.getUnnamedModule(); }
}
