//! Loading and preparation (JVMS 5.3, 5.4.2).

use std::{
    borrow::Cow,
    cmp::Reverse,
    sync::{OnceLock, atomic::Ordering},
};

use analyzer::Declaration;
use classfile::{Body, ClassAccessFlags, Kind, MethodAccessFlags, NEWEST_VERSION, OBJECT, Text, descriptor};
use rustc_hash::FxHashSet;

use super::{
    CORE_LIBRARY, LinkError, Linker, format,
    source::{MAX_ENTRY, find_embedded},
};
use crate::{
    class::{Class, Column, DISPLAY, Field, Method, MethodId, OPAQUE, STRING, is_core_name},
    heap::{Shape, Storage, Strength, object::FIELDS},
};

/// The longest chain of supertypes.
const MAX_DEPTH: usize = 500;

/// What differs between kinds of class. [`Linker::register`] adds the rest.
struct Blueprint {
    name: Text,
    access: ClassAccessFlags,
    superclass: Option<&'static Class>,
    interfaces: Box<[&'static Class]>,
    component: Option<&'static Class>,
    host: Option<&'static Class>,
    file: Option<classfile::Class>,
}

impl Linker {
    /// A class or array by the name that instructions use.
    pub fn load(&self, name: &str) -> Result<&'static Class, LinkError> {
        self.find_class(name)?.ok_or_else(|| LinkError::new("java/lang/NoClassDefFoundError", name))
    }

    /// Gives `None` if this very class is missing, and an error for any other fault.
    pub fn find_class(&self, name: &str) -> Result<Option<&'static Class>, LinkError> {
        if let Some(class) = self.loaded(name) {
            return Ok(Some(class));
        }
        if let Some(failure) = self.missing.borrow().failures.get(name) {
            return failure.clone().map_or(Ok(None), Err);
        }
        if let Some(component) = name.strip_prefix('[').filter(|_| descriptor::is_field(name)) {
            let component = match descriptor::PRIMITIVES.iter().find(|primitive| primitive.0 == component) {
                Some(&(_, keyword)) => self.primitive(keyword)?,
                None => self.find_class(descriptor::class_name(component))?,
            };
            return component.map(|component| self.array_of(component)).transpose();
        }
        if !descriptor::is_class_name(name) {
            return Ok(None);
        }
        let bytes = self.class_file(name).map_err(|cause| LinkError::new("java/lang/NoClassDefFoundError", cause))?;
        bytes.map(|bytes| self.define(name, &bytes)).transpose()
    }

    fn class_file(&self, name: &str) -> Result<Option<Cow<'_, [u8]>>, String> {
        let entry = format!("{name}.class");
        let of_library = self.library().map(|library| library.read(&entry, MAX_ENTRY)).transpose()?;
        match of_library {
            None if is_core_name(name) => Ok(find_embedded(CORE_LIBRARY, &entry).map(Cow::from)),
            Some(bytes) if is_core_name(name) => Ok(bytes),
            Some(Some(bytes)) => {
                self.of_library.borrow_mut().insert(name.into());
                Ok(Some(bytes))
            }
            _ => self.read(&entry, MAX_ENTRY).next().transpose(),
        }
    }

    /// Whether there is or has been a class of this name, so that a guest's class loader cannot have the name.
    pub fn is_taken(&self, name: &str) -> bool {
        self.loaded(name).is_some()
            || self.missing.borrow().failures.contains_key(name)
            || self.origins(&format!("{name}.class")).next().is_some()
    }

    /// Defines a class for a guest's class loader, which has chosen a name that is free.
    pub fn define_for_guest(&self, bytes: &[u8]) -> Result<&'static Class, LinkError> {
        let malformed = |error: classfile::Error| LinkError::new("java/lang/ClassFormatError", error.to_string());
        let name = classfile::Outline::parse(bytes).map_err(malformed)?.name().into_owned();
        if is_core_name(&name) {
            return Err(LinkError::new("java/lang/SecurityException", format!("Prohibited package name: {name}")));
        }
        if self.is_taken(&name) {
            return Err(LinkError::new(
                "java/lang/LinkageError",
                format!("attempted duplicate class definition for {name}"),
            ));
        }
        self.define(&name, bytes)
    }

    fn define(&self, name: &str, bytes: &[u8]) -> Result<&'static Class, LinkError> {
        let malformed = |cause: String| LinkError::new("java/lang/ClassFormatError", format!("{name}: {cause}"));
        let file = classfile::Class::parse(bytes).map_err(|error| malformed(error.to_string()))?;
        if !(45..=NEWEST_VERSION).contains(&file.version) {
            let message = format!(
                "{name} has class file version {}, and this VM reads up to {NEWEST_VERSION}. Compile it with --release {}",
                file.version,
                NEWEST_VERSION - 44
            );
            return Err(LinkError::new("java/lang/UnsupportedClassVersionError", message));
        }
        if file.name != name {
            return Err(LinkError::new(
                "java/lang/NoClassDefFoundError",
                format!("{name} (wrong name: {})", file.name),
            ));
        }
        format::check(&file).map_err(malformed)?;
        if self.loading.borrow().contains(&file.name) {
            return Err(LinkError::new("java/lang/ClassCircularityError", name));
        }
        self.loading.borrow_mut().push(file.name.clone());
        let class = self.derive(file, None, Vec::new());
        self.loading.borrow_mut().pop();
        class
    }

    /// Makes a class from its file. A class that the VM generated has a host, and a body for each method.
    pub(super) fn derive(
        &self,
        file: classfile::Class,
        host: Option<&'static Class>,
        bodies: Vec<Body>,
    ) -> Result<&'static Class, LinkError> {
        let too_deep = || {
            let message = format!("{} has a chain of more than {MAX_DEPTH} supertypes", file.name.dotted());
            LinkError::new("java/lang/LinkageError", message)
        };
        if self.loading.borrow().len() > MAX_DEPTH {
            return Err(too_deep());
        }
        let supertype = |name: &Text, interface| self.supertype(&file, host, name, interface);
        let superclass = file.superclass.as_ref().map(|name| supertype(name, false)).transpose()?;
        let interfaces = file.interfaces.iter().map(|name| supertype(name, true)).collect::<Result<_, _>>()?;
        if superclass.is_some_and(|class| class.lineage().count() > MAX_DEPTH) {
            return Err(too_deep());
        }
        if self.methods.borrow().len() + file.methods.len() >= MethodId::LIMIT {
            return Err(LinkError::new("java/lang/OutOfMemoryError", "too many methods"));
        }
        let overridden = overridden_by(&file, superclass)?;
        let (name, access) = (file.name.clone(), file.access);
        let blueprint = Blueprint { name, access, superclass, interfaces, component: None, host, file: Some(file) };
        let class = self.register(blueprint)?;
        self.add_methods(class, bodies);
        for method in overridden.into_iter().filter(|method| !method.overridden.swap(true, Ordering::Relaxed)) {
            self.listener.get().inspect(|listener| listener.on_overridden(method));
        }
        self.by_name.borrow_mut().insert(class.name.clone(), class);
        Ok(class)
    }

    fn supertype(
        &self,
        file: &classfile::Class,
        host: Option<&Class>,
        name: &Text,
        interface: bool,
    ) -> Result<&'static Class, LinkError> {
        let found = self.load(name)?;
        let subclass = file.name.dotted();
        let permitted = found.file.as_ref().and_then(|file| file.permitted_subclasses().ok()).unwrap_or_default();
        let fault = if found.is_interface() != interface {
            if interface { "is not an interface" } else { "is an interface" }
        } else if found.access.contains(ClassAccessFlags::FINAL) {
            "is final"
        } else if !permitted.is_empty() && !permitted.contains(&file.name) {
            "is sealed"
        } else if host.is_none() && !self.is_accessible(found, &file.name) {
            return Err(LinkError::new(
                "java/lang/IllegalAccessError",
                format!("{subclass} cannot access its supertype {found}"),
            ));
        } else {
            return Ok(found);
        };
        let message = format!("{subclass} cannot inherit from {found}, which {fault}");
        Err(LinkError::new("java/lang/IncompatibleClassChangeError", message))
    }

    /// A primitive type or `void`, by its keyword.
    pub fn primitive(&self, keyword: &str) -> Result<Option<&'static Class>, LinkError> {
        if !descriptor::PRIMITIVES.iter().any(|primitive| primitive.1 == keyword) {
            return Ok(None);
        }
        // No class name has a semicolon.
        let key = Text::from(format!("{keyword};"));
        if let Some(class) = self.loaded(&key) {
            return Ok(Some(class));
        }
        let class = self.register(Blueprint {
            name: keyword.into(),
            access: ClassAccessFlags::PUBLIC | ClassAccessFlags::FINAL | ClassAccessFlags::ABSTRACT,
            superclass: None,
            interfaces: Box::default(),
            component: None,
            host: None,
            file: None,
        })?;
        self.by_name.borrow_mut().insert(key, class);
        Ok(Some(class))
    }

    pub fn array_of(&self, component: &'static Class) -> Result<&'static Class, LinkError> {
        if let Some(array) = component.array.get() {
            return Ok(array);
        }
        let element = component.descriptor();
        if element == "V" || element.bytes().take_while(|&byte| byte == b'[').count() == 255 {
            return Err(LinkError::new(
                "java/lang/IllegalArgumentException",
                format!("there is no array of {component}"),
            ));
        }
        let array = self.register(Blueprint {
            name: format!("[{element}").into(),
            access: component.access & ClassAccessFlags::PUBLIC | ClassAccessFlags::FINAL | ClassAccessFlags::ABSTRACT,
            superclass: Some(self.load(OBJECT)?),
            interfaces: [self.load("java/lang/Cloneable")?, self.load("java/io/Serializable")?].into(),
            component: Some(component),
            host: None,
            file: None,
        })?;
        self.by_name.borrow_mut().insert(array.name.clone(), array);
        Ok(component.array.get_or_init(|| array))
    }

    fn register(&self, blueprint: Blueprint) -> Result<&'static Class, LinkError> {
        let Blueprint { name, access, superclass, interfaces, component, host, file } = blueprint;
        let has_core_element = component.map_or(file.is_none() || is_core_name(&name), |class| class.has_core_element);
        let (fields, fields_end) = self.lay_out(file.as_ref(), superclass)?;
        let shape = if component.is_some() {
            Shape::array(Storage::of(&name[1..]))
        } else if name == STRING {
            Shape::array(Storage::Char)
        } else if name == OPAQUE {
            Shape::array(Storage::Long)
        } else {
            let inherited = superclass.iter().flat_map(|class| class.shape.references.iter().copied());
            let own = fields.iter().filter(|field| !field.is_static() && field.storage == Storage::Reference);
            let references = inherited.chain(own.map(|field| field.offset as u32)).collect();
            let strength = Strength::of(&name).or(superclass.and_then(|class| class.shape.strength));
            Shape { size: fields_end.next_multiple_of(8), elements: None, references, strength }
        };
        let mut seen = FxHashSet::default();
        let inherited = superclass.iter().flat_map(|class| &class.all_interfaces);
        let own = interfaces.iter().flat_map(|direct| direct.all_interfaces.iter().chain([direct]));
        let all_interfaces = own.chain(inherited).copied().filter(|class| seen.insert(class.id)).collect();
        let in_display = file.is_some() && !access.contains(ClassAccessFlags::INTERFACE);
        let depth =
            Some(superclass.map_or(0, |class| class.lineage().count())).filter(|&depth| in_display && depth < DISPLAY);
        let mirror = self.new_static(Storage::Reference)?;
        let class = self.classes.add(|id, index, table| {
            let mut display = superclass.map_or([0; DISPLAY], |class| class.display);
            depth.inspect(|&depth| display[depth] = id);
            Class {
                shape,
                display,
                table,
                id,
                index,
                depth,
                component,
                has_core_element,
                store_check: component.filter(|class| class.name != OBJECT).map_or(0, |class| class.id),
                column: Column::default(),
                name,
                access,
                superclass,
                interfaces,
                all_interfaces,
                fields,
                methods: OnceLock::new(),
                fields_end,
                file,
                host,
                nest_host: OnceLock::new(),
                finals_are_kept: OnceLock::new(),
                array: OnceLock::new(),
                mirror,
            }
        });
        class.ok_or_else(|| LinkError::new("java/lang/OutOfMemoryError", "too many classes"))
    }

    /// Gives the fields, and where those of an instance end.
    fn lay_out(
        &self,
        file: Option<&classfile::Class>,
        superclass: Option<&Class>,
    ) -> Result<(Box<[Field]>, usize), LinkError> {
        let declare = |field: &classfile::Field| Field {
            name: field.name.clone(),
            descriptor: field.descriptor.clone(),
            access: field.access,
            storage: Storage::of(&field.descriptor),
            offset: 0,
            slot: None,
            finality: Default::default(),
        };
        let mut fields: Box<[_]> = file.iter().flat_map(|file| &file.fields).map(declare).collect();
        let mut by_size: Vec<_> = fields.iter_mut().collect();
        by_size.sort_by_key(|field| Reverse(field.storage.size()));
        // Small fields first fill the padding after the superclass's.
        let mut padding = superclass.map_or(FIELDS, |class| class.fields_end);
        let start = padding.next_multiple_of(8);
        let mut end = start;
        for field in by_size {
            let size = field.storage.size();
            if field.is_static() {
                field.slot = Some(self.new_static(field.storage)?);
            } else if padding.next_multiple_of(size) + size <= start {
                field.offset = padding.next_multiple_of(size);
                padding = field.offset + size;
            } else {
                field.offset = end;
                end += size;
            }
        }
        Ok((fields, if end == start { padding } else { end }))
    }

    fn add_methods(&self, owner: &'static Class, bodies: Vec<Body>) {
        let (mut bodies, mut all) = (bodies.into_iter(), self.methods.borrow_mut());
        let first = all.len();
        for (index, declared) in owner.file.iter().flat_map(|file| &file.methods).enumerate() {
            let receiver = (!declared.is_static()).then_some(Kind::Reference);
            let method = self.arena.keep(Method {
                id: MethodId(all.len() as u32 + 1),
                owner,
                name: declared.name.clone(),
                descriptor: declared.descriptor.clone(),
                access: declared.access,
                parameters: receiver.into_iter().chain(descriptor::parameter_kinds(&declared.descriptor)).collect(),
                result: Kind::of(descriptor::result(&declared.descriptor)),
                index: index as u16,
                generated: bodies.next().map(Box::new),
                overridden: false.into(),
                column: Column::default(),
            });
            all.push(method);
        }
        let mut methods: Box<[_]> = all[first..].into();
        methods.sort_by_key(|method| &method.name);
        owner.methods.get_or_init(|| methods);
    }
}

/// The superclasses' methods that the class may override. Overriding a final one is an error.
fn overridden_by(
    file: &classfile::Class,
    superclass: Option<&'static Class>,
) -> Result<Vec<&'static Method>, LinkError> {
    let mut overridden = Vec::new();
    let is_virtual =
        |access: MethodAccessFlags| !access.intersects(MethodAccessFlags::STATIC | MethodAccessFlags::PRIVATE);
    for method in file.methods.iter().filter(|method| is_virtual(method.access) && method.name != "<init>") {
        let lineage = superclass.into_iter().flat_map(Class::lineage);
        let same = lineage.filter_map(|class| class.declared_method(&method.name, &method.descriptor));
        for inherited in same.filter(|inherited| is_virtual(inherited.access)) {
            if inherited.is_final() && inherited.is_overridable_in(descriptor::package(&file.name)) {
                let message = format!("{} overrides the final method {inherited}", file.name.dotted());
                return Err(LinkError::new("java/lang/IncompatibleClassChangeError", message));
            }
            overridden.extend((!file.is_interface()).then_some(inherited));
        }
    }
    Ok(overridden)
}
