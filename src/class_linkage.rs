//! From the names that an application gives its class instances to what a module takes.

use crate::container::{Container, Part, ifce, layouts};
use crate::error::{Result, bail};
use crate::interface::{ClassLinkage, ConstantBufferKind};
use crate::options::ClassInstance;

impl ClassLinkage {
    /// Reads a container's classes, instances and interfaces. Most shaders have none. The checksum
    /// is left to [`Shader::decode`](crate::Shader::decode).
    ///
    /// # Errors
    ///
    /// Those of a bad container, or of a damaged `IFCE` chunk. The shader translates all the same.
    pub fn decode(dxbc: &[u8]) -> Result<Self> {
        let container = Container::parse(dxbc)?;
        let Some(chunk) = container.chunk(b"IFCE") else { return Ok(Self::default()) };
        let mut linkage = ifce::read(chunk)?;
        // Binding needs no names of interfaces, so a damaged RDEF only costs those.
        let buffers =
            container.part(Part::Resources).and_then(|it| layouts::read(it.data, &[]).ok());
        let buffers =
            buffers.into_iter().flatten().filter(|it| it.kind == ConstantBufferKind::Interfaces);
        for pointer in buffers.flat_map(|buffer| buffer.members) {
            // In that buffer, offsets count slots.
            if let Some(index) = linkage.interface_in(pointer.offset) {
                linkage.interfaces[index].name.get_or_insert(pointer.name);
            }
        }
        Ok(linkage)
    }

    fn interface_in(&self, slot: u32) -> Option<usize> {
        let index = self.interfaces.partition_point(|it| it.slots.end <= slot);
        (index < self.interfaces.len()).then_some(index)
    }

    /// An instance of a class for an interface slot, as from `CreateClassInstance`. Give it its
    /// places with [`ClassInstance::with_data`] and [`ClassInstance::with_resources`].
    ///
    /// # Errors
    ///
    /// [`InvalidOptions`](crate::ErrorKind::InvalidOptions) if the shader lacks the slot, or the
    /// class doesn't fit it.
    pub fn instance_of_class(&self, slot: u32, class: &str) -> Result<ClassInstance> {
        let Some(index) = self.interface_in(slot) else {
            bail!(InvalidOptions, "the shader has no interface slot {slot}");
        };
        match self.interfaces[index].tables.iter().find(|it| self.classes[it.0].name == class) {
            Some(&(_, table)) => Ok(ClassInstance::new(table)),
            None => bail!(InvalidOptions, "no class {class} fits interface slot {slot}"),
        }
    }

    /// An instance that the source declares, for an interface slot, as from `GetClassInstance`.
    /// `element` is 0 unless the variable is an array.
    ///
    /// # Errors
    ///
    /// Those of [`Self::instance_of_class`], and the same kind if there is no such variable or element.
    pub fn instance_named(&self, slot: u32, name: &str, element: u32) -> Result<ClassInstance> {
        let Some(variable) = self.variables.iter().find(|it| it.name == name) else {
            bail!(InvalidOptions, "the shader has no class instance {name}");
        };
        if element >= variable.elements {
            bail!(InvalidOptions, "the class instance {name} has no element {element}");
        }
        let class = &self.classes[variable.class];
        // All three numbers have 16 bits, so the sum fits.
        let place =
            |first: Option<u32>, stride: u32| first.map_or(0, |first| first + element * stride);
        Ok(self
            .instance_of_class(slot, &class.name)?
            .with_data(variable.constant_buffer.unwrap_or(0), place(variable.offset, class.vectors))
            .with_resources(
                place(variable.first_texture, class.textures),
                place(variable.first_sampler, class.samplers),
            ))
    }
}
