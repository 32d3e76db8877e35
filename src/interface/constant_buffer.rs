//! The layouts of constant buffers and structures, as the HLSL compiler recorded them.

use std::fmt;

use super::{Register, getters};
use crate::names::named_enum;

pub const VECTOR_BYTES: u32 = 16;

named_enum! {
    /// What a [`ConstantBuffer`] describes, as `D3D_CBUFFER_TYPE`.
    ConstantBufferKind {
        0 Constants "cbuffer",
        1 TextureBuffer "tbuffer",
        2 Interfaces "interfaces",
        3 Structure "structure",
    }
}

named_enum! {
    /// The shape of a [`Member`], as `D3D_SHADER_VARIABLE_CLASS`.
    MemberClass {
        0 Scalar "scalar",
        1 Vector "vector",
        2 RowMajorMatrix "matrix_rows",
        3 ColumnMajorMatrix "matrix_columns",
        4 Object "object",
        5 Struct "struct",
        6 Class "interface_class",
        7 Interface "interface_pointer",
    }
}

/// HLSL's names for the values of `D3D_SHADER_VARIABLE_TYPE` that a member can have.
pub const BASE_TYPES: &[(u16, &str)] = &[
    (0, "void"),
    (1, "bool"),
    (2, "int"),
    (3, "float"),
    (5, "texture"),
    (6, "Texture1D"),
    (7, "Texture2D"),
    (8, "Texture3D"),
    (9, "TextureCube"),
    (10, "SamplerState"),
    (19, "uint"),
    (25, "Buffer"),
    (28, "Texture1DArray"),
    (29, "Texture2DArray"),
    (32, "Texture2DMS"),
    (33, "Texture2DMSArray"),
    (34, "TextureCubeArray"),
    (INTERFACE_POINTER, "interface"),
    (DOUBLE, "double"),
    (46, "ByteAddressBuffer"),
    (48, "StructuredBuffer"),
    (52, "min8float"),
    (53, "min10float"),
    (54, "min16float"),
    (55, "min12int"),
    (56, "min16int"),
    (57, "min16uint"),
];
pub const INTERFACE_POINTER: u16 = 37;
const DOUBLE: u16 = 39;

/// A constant buffer, a texture buffer, or the element of a structured buffer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ConstantBuffer {
    pub(crate) name: String,
    pub(crate) kind: ConstantBufferKind,
    pub(crate) size: u32,
    pub(crate) register: Option<Register>,
    pub(crate) members: Vec<Member>,
}

impl ConstantBuffer {
    getters! {
        /// What it describes.
        kind: ConstantBufferKind,
        /// In bytes. That of [`ConstantBufferKind::Interfaces`], and of its members, is in slots.
        size: u32,
        /// Where the resource of the same name is bound.
        register: Option<Register>,
    }

    /// Its name in the HLSL source. That for variables outside any buffer is `$Globals`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// In the order of the source. A structured buffer has one, `$Element`.
    pub fn members(&self) -> &[Member] {
        &self.members
    }
}

/// A variable of a [`ConstantBuffer`], or a member of a structure.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Member {
    pub(crate) name: String,
    pub(crate) offset: u32,
    pub(crate) size: Option<u32>,
    pub(crate) is_used: bool,
    pub(crate) default_value: Vec<u8>,
    pub(crate) class: MemberClass,
    pub(crate) base_type: u16,
    pub(crate) rows: u16,
    pub(crate) columns: u16,
    pub(crate) elements: u16,
    pub(crate) declared_type: Option<String>,
    pub(crate) members: Vec<Member>,
}

impl Member {
    getters! {
        /// In bytes, from the start of its buffer or structure.
        offset: u32,
        /// In bytes, with all elements. The compiler records none for a structure's members.
        size: Option<u32>,
        /// Whether the shader reads it. A structure's members count as used with the structure.
        is_used: bool,
        /// Its shape.
        class: MemberClass,
        /// The `D3D_SHADER_VARIABLE_TYPE` of its components, such as 3 for `float`.
        base_type: u16,
        /// 1, except in a matrix.
        rows: u16,
        /// Of a vector or matrix. For a structure, the number of its components.
        columns: u16,
        /// The length of an array, with all dimensions multiplied. 0 is no array.
        elements: u16,
    }

    /// Its name in the HLSL source.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its type in HLSL, without the array's length: `float4x4`, or the name of a structure.
    /// Shader Model 4 records no such names, so there it is `struct`.
    pub fn type_name(&self) -> impl fmt::Display {
        TypeName(self)
    }

    /// The bytes of its initializer, or none.
    pub fn default_value(&self) -> &[u8] {
        &self.default_value
    }

    /// Those of a structure.
    pub fn members(&self) -> &[Member] {
        &self.members
    }

    pub(crate) fn is_structure(&self) -> bool {
        matches!(self.class, MemberClass::Struct | MemberClass::Class)
    }

    /// How far apart its elements are in a constant buffer, where each starts a vector.
    pub(crate) fn vectors_per_element(&self) -> u32 {
        let vectors_for =
            |components: u16| 1 + u32::from(self.base_type == DOUBLE && components > 2);
        let end_of = |member: &Member| {
            let vectors =
                member.vectors_per_element().saturating_mul(member.elements.max(1).into());
            vectors.saturating_add(member.offset / VECTOR_BYTES)
        };
        let vectors = match self.class {
            _ if self.is_structure() => self.members.iter().map(end_of).max().unwrap_or(0),
            MemberClass::ColumnMajorMatrix => u32::from(self.columns) * vectors_for(self.rows),
            _ => u32::from(self.rows) * vectors_for(self.columns),
        };
        vectors.max(1)
    }
}

struct TypeName<'a>(&'a Member);

impl fmt::Display for TypeName<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Member { class, base_type, rows, columns, declared_type, .. } = self.0;
        let base = BASE_TYPES.iter().find(|row| row.0 == *base_type);
        let base = base.map_or_else(|| format!("type{base_type}_"), |row| row.1.to_owned());
        f.pad(&match class {
            MemberClass::Scalar | MemberClass::Object => base,
            MemberClass::Vector => format!("{base}{columns}"),
            MemberClass::RowMajorMatrix | MemberClass::ColumnMajorMatrix => {
                format!("{base}{rows}x{columns}")
            }
            MemberClass::Interface => declared_type.clone().unwrap_or(base),
            MemberClass::Struct | MemberClass::Class => {
                declared_type.as_deref().unwrap_or("struct").to_owned()
            }
        })
    }
}
