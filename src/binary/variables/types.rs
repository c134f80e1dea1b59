//! Types, as far as they say what is at an offset from a pointer, and how a function is called.

use rustc_hash::FxHashMap;

use crate::symbols::{StringId, Strings};

/// A type, by the place of its entry.
pub type TypeId = gimli::DebugInfoOffset;

/// The most types that are visited within one type. Damaged types may contain themselves.
const MOST_STEPS: usize = 200;

/// One entry of the debug information.
pub enum Type {
    Scalar {
        bytes: u64,
        is_float: bool,
    },
    /// A pointer or a reference. It has no target if that is `void`.
    Pointer(Option<TypeId>),
    /// A typedef or a qualifier. Also a variable or a function that leaves its type to another entry.
    Alias(Option<TypeId>),
    Array {
        element: TypeId,
        count: Option<u64>,
    },
    Struct(Struct),
    Function(Function),
}

/// A struct, a class or a union.
#[derive(Default)]
pub struct Struct {
    pub name: Option<StringId>,
    /// The hash of its name with all its scopes.
    pub path: Option<u64>,
    /// `None` if it is only declared.
    pub bytes: Option<u64>,
    pub members: Vec<Member>,
    /// The names of its virtual functions, by their indices in the vtable.
    pub methods: Vec<(u64, StringId)>,
}

/// A member of a struct, or a base class.
pub struct Member {
    /// A base class has none.
    pub name: Option<StringId>,
    pub offset: u64,
    pub of_type: TypeId,
}

/// The type of a function.
pub struct Function {
    pub result: Option<TypeId>,
    pub parameters: Vec<TypeId>,
    /// It ends in `...`, or has no prototype.
    pub takes_more: bool,
}

/// A member of a struct, by the names that are the same in every unit.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Field {
    pub owner: StringId,
    pub member: StringId,
}

/// What a word of memory points to, by its type.
#[derive(Clone, Copy, PartialEq)]
pub enum Pointee {
    Function(TypeId),
    Data(TypeId),
    /// The vtable of this class.
    Vtable(TypeId),
    /// It is a `void *` or an integer.
    Anything,
    /// It cannot hold an address.
    Nothing,
}

impl Pointee {
    /// Of two types for the same memory, the one with the higher rank tells more of where pointers to functions go.
    pub fn rank(self) -> u8 {
        match self {
            Pointee::Function(_) | Pointee::Vtable(_) => 3,
            Pointee::Data(_) => 2,
            Pointee::Anything => 1,
            Pointee::Nothing => 0,
        }
    }
}

/// The innermost thing at some offset of a type.
#[derive(Clone, Copy)]
pub struct Leaf {
    pub pointee: Pointee,
    pub field: Option<Field>,
}

/// A parameter's or a result's type, without typedefs and qualifiers. It is the same whichever compiler wrote it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Shape {
    pointer_levels: usize,
    base: BaseShape,
}

/// What is left of a type without its pointers.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum BaseShape {
    Void,
    Integer(u64),
    Float(u64),
    Struct(Box<str>),
    Function,
    Unknown,
}

impl Shape {
    /// Whether a function that declares this can stand where a pointer's type declares `wanted`.
    fn fits(&self, wanted: &Shape) -> bool {
        // Callbacks that take their own kind of context are cast to one that takes `void *`.
        let wants_any_pointer = wanted.pointer_levels == 1 && wanted.base == BaseShape::Void;
        let is_unknown = self.base == BaseShape::Unknown || wanted.base == BaseShape::Unknown;
        self == wanted || is_unknown || (wants_any_pointer && self.pointer_levels > 0)
    }
}

/// How a function is called.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Signature {
    result: Shape,
    parameters: Vec<Shape>,
    takes_more: bool,
}

impl Signature {
    /// Whether it is `void (void)`, as the handler of an interrupt is.
    pub fn is_of_handler(&self) -> bool {
        let is_void = self.result.pointer_levels == 0 && self.result.base == BaseShape::Void;
        is_void && self.parameters.is_empty()
    }

    /// Whether a function of this type can be called through a pointer to `wanted`.
    pub fn fits(&self, wanted: &Signature) -> bool {
        let lacks_prototype = wanted.takes_more && wanted.parameters.is_empty();
        let mut pairs = self.parameters.iter().zip(&wanted.parameters);
        let has_same_parameters = self.parameters.len() == wanted.parameters.len()
            && pairs.all(|(own, wanted)| own.fits(wanted));
        self.result.fits(&wanted.result) && (lacks_prototype || has_same_parameters)
    }
}

/// The types of all units.
pub struct Types {
    pub names: Strings,
    pub(super) by_id: FxHashMap<TypeId, Type>,
    /// A unit may only declare a struct that another defines. These are by their paths.
    pub(super) definitions: FxHashMap<u64, TypeId>,
    word: u64,
}

/// A part of a type in which [`Types::leaf`] has yet to look.
struct Inside {
    of_type: TypeId,
    offset: u64,
    field: Option<Field>,
}

impl Types {
    pub(super) fn new(word: u8) -> Self {
        Types {
            names: Strings::default(),
            by_id: FxHashMap::default(),
            definitions: FxHashMap::default(),
            word: word.into(),
        }
    }

    /// A type without its typedefs and qualifiers. `None` for `void`, and for what is unknown.
    fn bare(&self, mut id: TypeId) -> Option<(TypeId, &Type)> {
        for _ in 0..MOST_STEPS {
            match self.by_id.get(&id)? {
                Type::Alias(next) => id = (*next)?,
                Type::Struct(Struct {
                    path: Some(path),
                    bytes: None,
                    ..
                }) if let Some(&definition) = self.definitions.get(path) => id = definition,
                bare => return Some((id, bare)),
            }
        }
        None
    }

    pub fn bytes(&self, mut id: TypeId) -> Option<u64> {
        let mut copies: u64 = 1;
        for _ in 0..MOST_STEPS {
            let bytes = match self.bare(id)?.1 {
                Type::Array { element, count } => {
                    copies = copies.checked_mul((*count)?)?;
                    id = *element;
                    continue;
                }
                Type::Scalar { bytes, .. } => *bytes,
                Type::Pointer(_) => self.word,
                Type::Struct(found) => found.bytes?,
                Type::Alias(_) | Type::Function(_) => return None,
            };
            return bytes.checked_mul(copies);
        }
        None
    }

    /// Whether it is a struct, or an array of them.
    pub fn is_struct(&self, mut id: TypeId) -> bool {
        for _ in 0..MOST_STEPS {
            match self.bare(id) {
                Some((_, Type::Array { element, .. })) => id = *element,
                other => return matches!(other, Some((_, Type::Struct(_)))),
            }
        }
        false
    }

    /// What a value of this type points to.
    pub fn pointee(&self, id: TypeId) -> Pointee {
        match self.bare(id) {
            Some((_, Type::Pointer(target))) => match target.and_then(|id| self.bare(id)) {
                Some((id, Type::Function(_))) => Pointee::Function(id),
                Some((id, _)) => Pointee::Data(id),
                None => Pointee::Anything,
            },
            Some((_, &Type::Scalar { bytes, is_float })) if is_float || bytes < self.word => {
                Pointee::Nothing
            }
            _ => Pointee::Anything,
        }
    }

    /// What starts at an offset of a type. Of a union's members, a pointer to a function is preferred.
    pub fn leaf(&self, of_type: TypeId, offset: u64) -> Option<Leaf> {
        let mut pending = vec![Inside {
            of_type,
            offset,
            field: None,
        }];
        let mut best: Option<Leaf> = None;
        for _ in 0..MOST_STEPS {
            let Some(inside) = pending.pop() else { break };
            match self.bare(inside.of_type) {
                Some((_, &Type::Array { element, .. })) => {
                    let bytes = self.bytes(element).unwrap_or(0);
                    if let Some(offset) = inside.offset.checked_rem(bytes) {
                        pending.push(Inside {
                            of_type: element,
                            offset,
                            ..inside
                        });
                    }
                }
                Some((id, Type::Struct(found))) => {
                    if inside.offset == 0 && self.starts_with_vtable(found) {
                        // A derived class knows more of the slots than the base that has the pointer.
                        let class = if offset == 0 { of_type } else { id };
                        return Some(Leaf {
                            pointee: Pointee::Vtable(class),
                            field: None,
                        });
                    }
                    add_members(found, &inside, &mut pending);
                }
                Some(_) if inside.offset == 0 => {
                    let pointee = self.pointee(inside.of_type);
                    if best.is_none_or(|best| pointee.rank() > best.pointee.rank()) {
                        let field = inside.field;
                        best = Some(Leaf { pointee, field });
                    }
                }
                _ => {}
            }
        }
        best
    }

    fn starts_with_vtable(&self, class: &Struct) -> bool {
        let mut members = class.members.iter().filter(|member| member.offset == 0);
        members.any(|member| {
            let name = member.name.unwrap_or(StringId::EMPTY);
            self.names.get(name).starts_with("_vptr")
        })
    }

    /// The name of the virtual function at an offset of a class's vtable.
    pub fn method(&self, mut class: TypeId, offset: u64) -> Option<StringId> {
        for _ in 0..MOST_STEPS {
            let Type::Struct(found) = self.bare(class)?.1 else {
                return None;
            };
            let mut methods = found.methods.iter();
            if let Some(&(_, name)) = methods.find(|(index, _)| *index == offset / self.word) {
                return Some(name);
            }
            let mut members = found.members.iter();
            let base = members.find(|member| member.name.is_none() && member.offset == 0)?;
            class = base.of_type;
        }
        None
    }

    /// The type of what a function returns.
    pub fn result(&self, function: TypeId) -> Option<TypeId> {
        match self.bare(function)?.1 {
            Type::Function(function) => function.result,
            _ => None,
        }
    }

    /// The most words that a function's arguments take, if that is known.
    pub fn argument_words(&self, function: TypeId) -> Option<usize> {
        let Type::Function(function) = self.bare(function)?.1 else {
            return None;
        };
        // The address for a struct that is returned is an argument too.
        let mut words = u64::from(function.result.is_some_and(|id| self.is_struct(id)));
        for &parameter in &function.parameters {
            let own = self.bytes(parameter)?.div_ceil(self.word);
            // One of several words may start at an even register.
            words = words.saturating_add(own).saturating_add(u64::from(own > 1));
        }
        usize::try_from(words).ok().filter(|_| !function.takes_more)
    }

    pub fn signature(&self, function: TypeId) -> Option<Signature> {
        let Type::Function(function) = self.bare(function)?.1 else {
            return None;
        };
        let parameters = function.parameters.iter();
        Some(Signature {
            result: self.shape(function.result),
            parameters: parameters.map(|&id| self.shape(Some(id))).collect(),
            takes_more: function.takes_more,
        })
    }

    fn shape(&self, mut next: Option<TypeId>) -> Shape {
        let mut shape = Shape {
            pointer_levels: 0,
            base: BaseShape::Unknown,
        };
        for _ in 0..MOST_STEPS {
            let Some(id) = next else {
                shape.base = BaseShape::Void;
                break;
            };
            shape.base = match self.by_id.get(&id) {
                Some(Type::Alias(target)) => {
                    next = *target;
                    continue;
                }
                Some(Type::Pointer(target)) => {
                    shape.pointer_levels += 1;
                    next = *target;
                    continue;
                }
                Some(&Type::Scalar { bytes, is_float }) if is_float => BaseShape::Float(bytes),
                Some(&Type::Scalar { bytes, .. }) => BaseShape::Integer(bytes),
                Some(Type::Struct(found)) => {
                    let name = found.name.unwrap_or(StringId::EMPTY);
                    BaseShape::Struct(self.names.get(name).into())
                }
                Some(Type::Function(_)) => BaseShape::Function,
                Some(Type::Array { .. }) | None => BaseShape::Unknown,
            };
            break;
        }
        shape
    }
}

/// Adds the members of a struct that may hold the wanted offset. Only in a union are there several.
fn add_members(found: &Struct, inside: &Inside, pending: &mut Vec<Inside>) {
    let starts = found.members.iter().map(|member| member.offset);
    let start = starts.filter(|&start| start <= inside.offset).max();
    if found.bytes.is_some_and(|bytes| inside.offset >= bytes) {
        return;
    }
    // A struct without a name goes by that of the one around it.
    let owner = found.name.or(inside.field.map(|field| field.owner));
    for member in found.members.iter().rev() {
        if Some(member.offset) == start {
            pending.push(Inside {
                of_type: member.of_type,
                offset: inside.offset - member.offset,
                field: Some(Field {
                    owner: owner.unwrap_or(StringId::EMPTY),
                    member: member.name.unwrap_or(StringId::EMPTY),
                }),
            });
        }
    }
}
